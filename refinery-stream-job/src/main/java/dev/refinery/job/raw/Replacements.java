package dev.refinery.job.raw;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.PositionColumns;
import dev.refinery.schemas.Landing;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;

/**
 * Where the current content of each replaced file of a source begins. The file's records before
 * that are void: they stay in the raw layer, but give no row, version or reject.
 *
 * <p>No operator takes such rows back. A new replacement makes the job start over without them.
 */
public final class Replacements implements Serializable {
  private static final long serialVersionUID = 1L;

  /** On a raw table that may have some, so that no other is ever searched. */
  private static final String ANNOUNCED = "refinery.has-replacements";

  private record Origin(int partition, String file) implements Serializable {}

  /** A test of rows that serves in a Flink job too. */
  record Current(Replacements replacements, int partition, int offset, int file, int number)
      implements Predicate<RowData>, FilterFunction<RowData> {
    @Override
    public boolean test(RowData row) {
      return replacements.isEmpty()
          || row.isNullAt(file)
          || replacements.keeps(
              new Origin(row.getInt(partition), row.getString(file).toString()),
              row.getLong(offset),
              row.isNullAt(number));
    }

    @Override
    public boolean filter(RowData row) {
      return test(row);
    }
  }

  /** The offset of the record that replaced each file last. */
  private final HashMap<Origin, Long> firstOffsets = new HashMap<>();

  /** Must come before the table gets its first replacing record. */
  public static void announce(Table raw) {
    if (!raw.properties().containsKey(ANNOUNCED)) {
      raw.updateProperties().set(ANNOUNCED, "true").commit();
    }
  }

  public static Replacements archived(TableVersion raw) {
    Replacements found = new Replacements();
    if (raw.table().properties().containsKey(ANNOUNCED)) {
      raw.forEach(
          List.of(
              "headers", PositionColumns.PARTITION, PositionColumns.OFFSET, PositionColumns.ROW),
          row -> {
            if (row.isNullAt(3) || row.getLong(3) == 1) {
              found.note(RawRecords.landing(row.getArray(0)), row.getInt(1), row.getLong(2));
            }
          });
    }
    return found;
  }

  /** Takes any record, in any order. */
  public void note(Landing landing, int partition, long offset) {
    if (landing.replaces()) {
      firstOffsets.merge(new Origin(partition, requireNonNull(landing.file())), offset, Math::max);
    }
  }

  public void addAll(Replacements others) {
    others.firstOffsets.forEach((origin, first) -> firstOffsets.merge(origin, first, Math::max));
  }

  public boolean isEmpty() {
    return firstOffsets.isEmpty();
  }

  /** Whether any came after the records before {@code applied}. */
  public boolean anyFrom(String source, Offsets applied) {
    return firstOffsets.entrySet().stream()
        .anyMatch(each -> each.getValue() >= applied.next(source, each.getKey().partition()));
  }

  /** Passes the rows, of any table with a position, whose record is not void. */
  public Current keeps(RowType columns) {
    return new Current(
        this,
        columns.getFieldIndex(PositionColumns.PARTITION),
        columns.getFieldIndex(PositionColumns.OFFSET),
        columns.getFieldIndex(PositionColumns.FILE),
        columns.getFieldIndex(PositionColumns.ROW));
  }

  /** The record that stands for an empty content is void itself. */
  private boolean keeps(Origin origin, long offset, boolean rowless) {
    long first = firstOffsets.getOrDefault(origin, -1L);
    return offset > first || (offset == first && !rowless);
  }
}
