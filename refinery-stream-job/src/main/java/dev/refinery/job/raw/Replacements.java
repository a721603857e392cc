package dev.refinery.job.raw;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.stored.HeaderNames;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.VoidedOffsets;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The records of a source's files that are void: they stay in the raw layer, but give no row,
 * revision or reject. A replacement voids all earlier records of its file, or those that it lists.
 *
 * <p>No step takes such rows back. A new replacement makes the job start over without them.
 */
public final class Replacements implements Serializable {
  private static final long serialVersionUID = 1L;

  private record Origin(int partition, String file) implements Serializable {}

  /** A test of rows that serves in a Flink job too. */
  record Current(Replacements replacements, int partition, int offset, int file, int number)
      implements Predicate<RowData>, FilterFunction<RowData> {
    @Override
    public boolean test(RowData row) {
      return replacements.isEmpty()
          || row.isNullAt(file)
          || replacements.keeps(
              row.getInt(partition),
              row.getString(file).toString(),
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

  /** By partition, the listed offsets and those of the records that list them. */
  private final HashMap<Integer, Roaring64NavigableMap> listed = new HashMap<>();

  /** Must come before the table gets its first replacing record. */
  public static void announce(Table raw) {
    if (!TableProperty.HAS_REPLACEMENTS.isIn(raw.properties())) {
      raw.updateProperties().set(TableProperty.HAS_REPLACEMENTS.key(), "true").commit();
    }
  }

  public static Replacements archived(TableSnapshot raw) {
    Replacements found = new Replacements();
    if (TableProperty.HAS_REPLACEMENTS.isIn(raw.table().properties())) {
      raw.forEach(
          List.of(
              "headers", PositionColumns.PARTITION, PositionColumns.OFFSET, PositionColumns.ROW),
          row -> {
            if (row.isNullAt(3) || row.getLong(3) == 1) {
              found.note(RawRecords.headers(row.getArray(0)), row.getInt(1), row.getLong(2));
            }
          });
    }
    return found;
  }

  /** Takes any record, in any order. */
  public void note(Function<String, byte @Nullable []> headers, int partition, long offset) {
    LandingHeaders landing = LandingHeaders.from(headers);
    if (!landing.replaces()) {
      return;
    }
    byte[] some = landing.row() == null ? headers.apply(HeaderNames.VOIDS) : null;
    if (some == null) {
      firstOffsets.merge(new Origin(partition, requireNonNull(landing.file())), offset, Math::max);
      return;
    }
    Roaring64NavigableMap offsets = listedIn(partition);
    offsets.addLong(offset);
    for (VoidedOffsets.Range range : VoidedOffsets.parse(some)) {
      if (range.first() <= range.last() && range.last() < offset) {
        offsets.addRange(range.first(), range.last() + 1);
      }
    }
  }

  private Roaring64NavigableMap listedIn(int partition) {
    return listed.computeIfAbsent(partition, unused -> new Roaring64NavigableMap());
  }

  public void addAll(Replacements others) {
    others.firstOffsets.forEach((origin, first) -> firstOffsets.merge(origin, first, Math::max));
    others.listed.forEach((partition, offsets) -> listedIn(partition).or(offsets));
  }

  public boolean isEmpty() {
    return firstOffsets.isEmpty() && listed.isEmpty();
  }

  /** Whether any came after the records before {@code applied}. */
  public boolean anyFrom(String source, Offsets applied) {
    return firstOffsets.entrySet().stream()
            .anyMatch(each -> each.getValue() >= applied.next(source, each.getKey().partition()))
        || listed.entrySet().stream()
            .anyMatch(each -> each.getValue().last() >= applied.next(source, each.getKey()));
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
  public boolean keeps(int partition, String file, long offset, boolean rowless) {
    long first = firstOffsets.getOrDefault(new Origin(partition, file), -1L);
    Roaring64NavigableMap offsets = listed.get(partition);
    return (offset > first || (offset == first && !rowless))
        && (offsets == null || !offsets.contains(offset));
  }

  @Override
  public String toString() {
    return firstOffsets
        + " "
        + Maps.transformValues(listed, Roaring64NavigableMap::getLongCardinality);
  }
}
