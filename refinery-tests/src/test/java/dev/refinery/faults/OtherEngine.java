package dev.refinery.faults;

import com.google.common.collect.Lists;
import dev.refinery.lake.LocalFileIo;
import dev.refinery.local.EmbeddedCatalog;
import java.io.IOException;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Maintains a project's tables through stock Iceberg, as Spark or Trino would. */
final class OtherEngine implements AutoCloseable {
  private final Scenario shop;
  private final JdbcCatalog catalog = new JdbcCatalog(unused -> new LocalFileIo(), null, false);

  OtherEngine(Scenario shop) {
    this.shop = shop;
    catalog.initialize("refinery", EmbeddedCatalog.properties(shop.state()));
  }

  /** Writes an unpartitioned table as one file, in reverse, so that rows change their positions. */
  void compact(String name) throws IOException {
    Table table = load(name);
    long head = table.currentSnapshot().snapshotId();
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(head);
    try (CloseableIterable<FileScanTask> tasks = table.newScan().useSnapshot(head).planFiles()) {
      for (FileScanTask task : tasks) {
        rewrite.deleteFile(task.file());
        task.deletes().forEach(rewrite::deleteFile);
      }
    }
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                table.spec(),
                null);
    try (writer;
        CloseableIterable<Record> rows = IcebergGenerics.read(table).useSnapshot(head).build()) {
      Lists.reverse(Lists.newArrayList(rows)).forEach(writer::write);
    }
    rewrite.addFile(writer.toDataFile()).commit();
  }

  void empty(String name) {
    load(name).newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
  }

  void expireAllButNewest(String name) {
    load(name).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  Table load(String name) {
    return catalog.loadTable(TableIdentifier.parse(shop.qualified(name)));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
