package dev.refinery.consumers.files;

import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.RowComparison;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DestinationSpec.Files.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** One snapshot of a table as the rows of an export's files. */
final class Export {
  static final String CHANGE = "_change";
  static final String COMMIT = "_commit";
  private static final String DELETE = "delete";
  private static final String INSERT = "insert";

  private final TableSnapshot snapshot;
  private final Manifest.Settings settings;
  private final ExportFolder folder;
  private final RowType columns;
  private final ExportFormat format;

  record Written(long inserts, long deletes) {}

  Export(TableSnapshot snapshot, Manifest.Settings settings, ExportFolder folder) {
    this.folder = folder;
    this.snapshot = snapshot;
    this.settings = settings;
    columns = settings.mode() == Mode.CHANGES ? withChangeColumns(snapshot) : snapshot.columns();
    format = ExportFormat.of(settings.format(), settings.escapeFormulas(), columns);
  }

  private static RowType withChangeColumns(TableSnapshot snapshot) {
    List<RowType.RowField> fields = new ArrayList<>();
    fields.add(new RowType.RowField(CHANGE, VarCharType.STRING_TYPE));
    fields.add(new RowType.RowField(COMMIT, new BigIntType()));
    fields.addAll(snapshot.columns().getFields());
    return new RowType(fields);
  }

  ExportFolder folder() {
    return folder;
  }

  /** Those of the files. */
  RowType columns() {
    return columns;
  }

  /** Writes the rows to a new file, and returns once they would survive a power cut. */
  Written write(String file, long commit, ExportFormat.Rows rows) throws IOException {
    RowData deleted = GenericRowData.of(StringData.fromString(DELETE), commit);
    RowData inserted = GenericRowData.of(StringData.fromString(INSERT), commit);
    JoinedRowData change = new JoinedRowData();
    long[] count = new long[2];
    try {
      format.write(
          folder.output(file),
          out ->
              rows.forEach(
                  row -> {
                    boolean goes = row.getRowKind() == RowKind.DELETE;
                    count[goes ? 1 : 0]++;
                    out.accept(
                        settings.mode() == Mode.CHANGES
                            ? change.replace(goes ? deleted : inserted, row)
                            : row);
                  }));

    } catch (IOException | RuntimeException e) {
      try {
        folder.delete(file);
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
    return new Written(count[0], count[1]);
  }

  /** A line that names a row in which the files, taken together, differ from the snapshot. */
  Optional<String> difference(FollowedTable table, List<String> files) throws IOException {
    Function<RowData, List<@Nullable String>> cells =
        ExportFormat.of(settings.format(), settings.escapeFormulas(), snapshot.columns()).cells();
    return new RowComparison(table, snapshot.columns().getFieldNames())
        .<IOException>difference(
            rows -> {
              snapshot.forEach(row -> rows.accept(cells.apply(row)));
              if (settings.mode() == Mode.CHANGES) {
                read(files.subList(Math.min(1, files.size()), files.size()), DELETE, rows);
              }
            },
            rows -> read(files, INSERT, rows));
  }

  private void read(List<String> files, String change, Consumer<List<@Nullable String>> rows)
      throws IOException {
    int added = columns.getFieldCount() - snapshot.columns().getFieldCount();
    for (String file : files) {
      format.read(
          folder.input(file),
          row -> {
            if (added == 0) {
              rows.accept(row);
            } else if (change.equals(row.get(0))) {
              rows.accept(row.subList(Math.min(added, row.size()), row.size()));
            }
          });
    }
  }
}
