package dev.refinery.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PartitionUtil;
import org.jspecify.annotations.Nullable;

/**
 * Reads many snapshots of one table, with the planner, reader and delete filter that {@code
 * IcebergGenerics} uses. A data file is read again only when its deletes have changed.
 */
public final class TableHistory {
  private final Table table;
  private final List<String> columns;
  private final Map<Part, List<List<@Nullable Object>>> parts = new HashMap<>();

  private record Part(int schemaId, String dataFile, Set<String> deleteFiles) {}

  public TableHistory(Table table, List<String> columns) {
    this.table = table;
    this.columns = columns;
  }

  /** The rows as {@link Warehouse} gives them. */
  public List<List<@Nullable Object>> rows(long snapshotId) {
    TableScan scan = table.newScan().useSnapshot(snapshotId);
    Schema schema = scan.schema();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      for (FileScanTask task : tasks) {
        Set<String> deletes =
            task.deletes().stream().map(DeleteFile::location).collect(Collectors.toSet());
        Part part = new Part(schema.schemaId(), task.file().location(), deletes);
        if (!parts.containsKey(part)) {
          parts.put(part, read(task, schema));
        }
        rows.addAll(parts.get(part));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  private List<List<@Nullable Object>> read(FileScanTask task, Schema schema) throws IOException {
    GenericDeleteFilter deletes = new GenericDeleteFilter(table.io(), task, schema, schema);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        FormatModelRegistry.<Record, Object>readBuilder(
                task.file().format(), Record.class, table.io().newInputFile(task.file()))
            .project(deletes.requiredSchema())
            .idToConstant(
                PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant))
            .build()) {
      deletes.filter(records).forEach(record -> rows.add(Warehouse.row(record, columns)));
    }
    return rows;
  }
}
