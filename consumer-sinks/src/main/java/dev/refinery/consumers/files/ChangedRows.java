package dev.refinery.consumers.files;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import dev.refinery.consumers.destination.RowComparison;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * The rows in which two snapshots of a table differ: first those that went, then those that came.
 * Rows that only moved to another file are left out, as many as memory allows.
 */
record ChangedRows(TableSnapshot later, List<FileChange> files) implements ExportFormat.Rows {
  /** Beyond this many, a row that moved is deleted and inserted again, which adds up the same. */
  private static final int REMEMBERED_MAX = 500_000;

  @Override
  public void forEach(Consumer<RowData> rows) {
    Function<RowData, HashCode> hash =
        RowValues.converter(later.columns())
            .andThen(values -> RowComparison.hash(RowComparison.texts(values)));
    Multiset<HashCode> moved = moved(hash);
    for (RowKind kind : List.of(RowKind.DELETE, RowKind.INSERT)) {
      Multiset<HashCode> toSkip = HashMultiset.create(moved);
      read(
          kind,
          row -> {
            if (toSkip.isEmpty() || !toSkip.remove(hash.apply(row))) {
              rows.accept(row);
            }
          });
    }
  }

  private Multiset<HashCode> moved(Function<RowData, HashCode> hash) {
    Multiset<HashCode> gone = HashMultiset.create();
    read(
        RowKind.DELETE,
        row -> {
          if (gone.size() < REMEMBERED_MAX) {
            gone.add(hash.apply(row));
          }
        });
    Multiset<HashCode> moved = HashMultiset.create();
    if (!gone.isEmpty()) {
      read(
          RowKind.INSERT,
          row -> {
            HashCode came = hash.apply(row);
            if (gone.remove(came)) {
              moved.add(came);
            }
          });
    }
    return moved;
  }

  private void read(RowKind kind, Consumer<RowData> rows) {
    later.reader().read(files, kind, rows);
  }
}
