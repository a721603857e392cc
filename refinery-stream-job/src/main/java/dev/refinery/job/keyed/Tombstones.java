package dev.refinery.job.keyed;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.model.PositionColumns;
import dev.refinery.rows.RowShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The companion of a keyed source's table. Together they hold all that decides a key's future: this
 * has a row for each deleted key, and for each key whose top {@code order_by} several partitions
 * had.
 */
public final class Tombstones {
  static final String DELETED = "_deleted_key";
  private static final String TIED = "_tied_partitions";

  /** What a row says, apart from its key and its {@code order_by}. */
  record Note(Position position, boolean deleted, List<Integer> tiedPartitions) {}

  private final RowType columns;
  private final int position;
  private final Function<RowData, GenericRowData> narrow;

  Tombstones(SourcePlan source) {
    columns = columns(source);
    position = columns.getFieldIndex(PositionColumns.PARTITION);
    narrow = RowShape.converter(source.columns(), columns);
  }

  /** The columns of the key and of {@code order_by}, and no more of a deleted row's data. */
  public static RowType columns(SourcePlan source) {
    Set<String> kept = source.orderingColumns();
    List<RowType.RowField> fields =
        new ArrayList<>(
            RawRecords.withPosition(
                    source.dataColumns().getFields().stream()
                        .filter(f -> kept.contains(f.getName()))
                        .toList())
                .getFields());
    fields.add(new RowType.RowField(DELETED, new BooleanType()));
    fields.add(new RowType.RowField(TIED, new ArrayType(new IntType())));
    return new RowType(false, fields);
  }

  /** Null for a key whose row in the source's table says everything. */
  static @Nullable Note noteOf(KeyRecords records) {
    if (records.isPlain()) {
      return null;
    }
    Position last = records.lastWord();
    List<Integer> tied =
        records.partitionsAtTop().stream().filter(p -> p != last.partition()).sorted().toList();
    boolean deleted = records.winner() == null;
    return deleted || !tied.isEmpty() ? new Note(last, deleted, tied) : null;
  }

  RowData toRow(KeyRecords records, Note note) {
    GenericRowData row = narrow.apply(records.best().row());
    if (!note.position().equals(records.best().position())) {
      note.position().setIn(row, position);
    }
    row.setField(columns.getFieldCount() - 2, note.deleted());
    row.setField(
        columns.getFieldCount() - 1, new GenericArrayData(note.tiedPartitions().toArray()));
    return row;
  }

  /** Tells the stored rows that stand for a delete. */
  public static Predicate<RowData> deletes(RowType stored) {
    int deleted = stored.getFieldIndex(DELETED);
    return deleted < 0 ? RowEvents.deletes(stored) : row -> row.getBoolean(deleted);
  }

  /** Turns a stored row back into deletes that leave a key's state as it was. */
  public static Function<RowData, List<RowData>> records(RowType stored, SourcePlan source) {
    Function<RowData, GenericRowData> widen = RowShape.converter(stored, source.columns());
    int deleted = stored.getFieldIndex(DELETED);
    int tied = stored.getFieldIndex(TIED);
    return row -> {
      List<RowData> records = new ArrayList<>();
      if (row.getBoolean(deleted)) {
        records.add(widen.apply(row));
      }
      ArrayData partitions = row.getArray(tied);
      for (int i = 0; i < partitions.size(); i++) {
        // Before every real record, so it cannot win, but a later tombstone takes its order_by.
        GenericRowData mark = widen.apply(row);
        new Position(Long.MIN_VALUE, partitions.getInt(i), -1)
            .setIn(mark, source.dataColumns().getFieldCount());
        records.add(mark);
      }
      records.forEach(record -> record.setRowKind(NewestPerKey.DELETE));
      return records;
    };
  }
}
