package dev.refinery.bench.lake;

import dev.refinery.bench.workload.Checksum;
import dev.refinery.bench.workload.Output;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Iceberg tables, given the way to the raw table of a topic and to each keyed table. */
public record IcebergLake(Function<String, Table> raw, Function<Output, Table> keyed)
    implements Lake {

  /** A peer's tables, in the namespace {@code bench} of a Hadoop catalog. */
  public static IcebergLake inWarehouse(Path warehouse) {
    HadoopTables tables = new HadoopTables(new Configuration());
    Function<String, Table> named = name -> tables.load(warehouse + "/bench/" + name);
    return new IcebergLake(
        topic -> named.apply("raw_" + topic), table -> named.apply(table.tableName()));
  }

  public String metadataFile(Output table) {
    return ((HasTableOperations) keyed.apply(table)).operations().current().metadataFileLocation();
  }

  @Override
  public long snapshots(Output table) {
    return keyed.apply(table).history().size();
  }

  @Override
  public long rawRecords(String topic) {
    long records = 0;
    try (CloseableIterable<FileScanTask> files = raw.apply(topic).newScan().planFiles()) {
      for (FileScanTask file : files) {
        records += file.file().recordCount();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return records;
  }

  @Override
  public Checksum checksum(Output table) {
    Checksum checksum = new Checksum(table);
    List<String> columns = table.columns();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(keyed.apply(table)).select(columns).build()) {
      rows.forEach(row -> checksum.add(columns.stream().map(row::getField).toList()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum;
  }
}
