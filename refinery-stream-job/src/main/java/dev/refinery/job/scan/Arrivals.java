package dev.refinery.job.scan;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.Counts;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns of a source that have stopped arriving. It decodes raw records, since a keyed
 * table forgets what its earlier rows had.
 */
public final class Arrivals {
  private static final int NEWEST_RECORDS = 10_000;
  private static final int OLDEST_RECORDS = 1_000;

  /** Where there are no files to go by, a shorter silence says nothing. */
  private static final int SILENCE_MIN = 20;

  /** A silence must be more than this many times as long as any before it. */
  private static final int SILENCE_FACTOR = 10;

  /** A column that none of the newest {@code records} has a value for. */
  public record Stopped(String column, long records) {
    public Advice advice(String table) {
      return AdviceCode.STOPPED_COLUMN.of(
          "SQL uses the column \"%s\" of %s, which has stopped arriving: no value in the last %s. If it was renamed, list the new name in its pin's \"from\"."
              .formatted(column, table, Counts.of(records, "record")));
    }
  }

  /** A record with a row. A bit of {@code values} says whether it has one at that path. */
  private record Seen(
      long time, int partition, long offset, LandingHeaders landing, BitSet values) {
    boolean continuesFileOf(Seen earlier) {
      Long row = landing.row();
      Long before = earlier.landing.row();
      return row != null
          && before != null
          && row > before
          && Objects.equals(landing.file(), earlier.landing.file());
    }
  }

  private final Source source;
  private final RowType columns;
  private final Traits traits;
  private final TableSnapshot raw;
  private final List<PartitionOffset> partitions;

  /** Each after the struct that holds it. */
  private final List<List<String>> paths = new ArrayList<>();

  /**
   * Watches the columns that are used.
   *
   * @param used top-level columns, beside those of the source's own conditions
   * @param words names in SQL, which choose among the fields inside those columns
   */
  public Arrivals(
      SourcePlan plan, TableSnapshot raw, Offsets read, Set<String> used, Set<String> words) {
    source = plan.source();
    traits = plan.traits();
    columns = ColumnLayout.withPins(source, plan.dataColumns());
    this.raw = raw;
    partitions =
        read.of(source.name()).partitions().stream().filter(at -> at.records() > 0).toList();
    for (RowType.RowField column : columns.getFields()) {
      String name = column.getName();
      if (used.contains(name) || plan.conditions().anyMatch(it -> it.columns().contains(name))) {
        paths.add(List.of(name));
        addFields(List.of(name), column.getType(), words);
      }
    }
  }

  private void addFields(List<String> path, LogicalType type, Set<String> words) {
    if (type instanceof ArrayType array) {
      addFields(path, array.getElementType(), words);
    } else if (type instanceof RowType struct) {
      for (RowType.RowField field : struct.getFields()) {
        List<String> inner = Stream.concat(path.stream(), Stream.of(field.getName())).toList();
        if (words.contains(field.getName())) {
          paths.add(inner);
        }
        addFields(inner, field.getType(), words);
      }
    }
  }

  /** A struct stands for its fields. {@code table} is the source's own. */
  public List<Stopped> stopped(TableSnapshot table) {
    if (paths.isEmpty() || partitions.isEmpty()) {
      return List.of();
    }
    long share = Math.max(1, NEWEST_RECORDS / partitions.size());
    long oldShare = Math.max(1, OLDEST_RECORDS / partitions.size());
    List<Seen> seen = decode(at -> at.nextOffset() - share, PartitionOffset::nextOffset);
    long newest = seen.size();
    boolean hasOlder = partitions.stream().anyMatch(at -> at.records() > share);
    if (hasOlder && IntStream.range(0, paths.size()).anyMatch(path -> lastValue(seen, path) < 0)) {
      seen.addAll(
          0,
          decode(
              at -> at.nextOffset() - at.records(),
              at -> at.nextOffset() - Math.max(share, at.records() - oldShare)));
    }
    List<Stopped> stopped = new ArrayList<>();
    for (int path = 0; path < paths.size(); path++) {
      String name = String.join(".", paths.get(path));
      int last = lastValue(seen, path);
      if (stopped.stream().noneMatch(outer -> name.startsWith(outer.column() + "."))
          && (last >= 0
              ? isUnusualSilence(seen, path, last)
              : hasOlder && seen.size() >= SILENCE_MIN && isCommon(table, name))) {
        stopped.add(new Stopped(name, Math.min(newest, seen.size() - last - 1L)));
      }
    }
    return List.copyOf(stopped);
  }

  private static int lastValue(List<Seen> seen, int path) {
    int last = seen.size() - 1;
    while (last >= 0 && !seen.get(last).values().get(path)) {
      last--;
    }
    return last;
  }

  private static boolean isUnusualSilence(List<Seen> seen, int path, int lastValue) {
    // A file may well end with its empty values, such as those of the orders not shipped yet.
    int start = lastValue + 1;
    while (start < seen.size() && seen.get(start).continuesFileOf(seen.get(start - 1))) {
      start++;
    }
    int longest = 0;
    int gap = 0;
    for (Seen earlier : seen.subList(0, start)) {
      gap = earlier.values().get(path) ? 0 : gap + 1;
      longest = Math.max(longest, gap);
    }
    int silence = seen.size() - start;
    return silence > SILENCE_FACTOR * longest
        && (silence >= SILENCE_MIN || seen.get(start).landing().file() != null);
  }

  /** By the counts in the manifests, whether the records that were read should have had some. */
  private static boolean isCommon(TableSnapshot table, String column) {
    Types.NestedField field = table.schema().findField(column);
    Snapshot snapshot = table.snapshot();
    if (field == null || snapshot == null) {
      return false;
    }
    long rows = 0;
    long values = 0;
    for (FileScanTask task :
        TableSnapshot.tasks(
            table.table().newScan().useSnapshot(snapshot.snapshotId()).includeColumnStats())) {
      Map<Integer, Long> nulls = task.file().nullValueCounts();
      long count = task.file().recordCount();
      rows += count;
      values += nulls == null ? 0 : Math.max(0, count - nulls.getOrDefault(field.fieldId(), count));
    }
    return values * NEWEST_RECORDS > rows * SILENCE_FACTOR;
  }

  /** The records in a range of each partition, in the order of their arrival. */
  private List<Seen> decode(
      ToLongFunction<PartitionOffset> from, ToLongFunction<PartitionOffset> end) {
    int time = RawRecords.COLUMNS.getFieldIndex(PositionColumns.MAX_TIMESTAMP);
    List<Seen> seen = new ArrayList<>();
    new RawRanges(raw, partitions, source, columns, traits)
        .decode(
            from,
            end,
            (row, decoded) ->
                valuesOf(decoded)
                    .ifPresent(
                        values ->
                            seen.add(
                                new Seen(
                                    row.getTimestamp(time, 6).getMillisecond(),
                                    RawRecords.partition(row),
                                    RawRecords.offset(row),
                                    RawRecords.landing(row),
                                    values))));
    seen.sort(
        Comparator.comparingLong(Seen::time)
            .thenComparingInt(Seen::partition)
            .thenComparingLong(Seen::offset));
    return seen;
  }

  /** Empty for a record without a row, such as a delete. */
  private Optional<BitSet> valuesOf(Decoded decoded) {
    Decoded after = decoded instanceof Decoded.Change change ? change.after() : decoded;
    if (!(after instanceof Decoded.Row row)) {
      return Optional.empty();
    }
    List<String> unchanged =
        decoded instanceof Decoded.Change change ? change.unavailable() : List.of();
    RowData values = GenericRowData.of(row.values());
    BitSet has = new BitSet(paths.size());
    for (int i = 0; i < paths.size(); i++) {
      has.set(i, unchanged.contains(paths.get(i).get(0)) || has(values, columns, paths.get(i)));
    }
    return Optional.of(has);
  }

  private static boolean has(@Nullable Object value, LogicalType type, List<String> path) {
    if (value == null || path.isEmpty()) {
      return value != null;
    } else if (type instanceof ArrayType array) {
      ArrayData elements = (ArrayData) value;
      ArrayData.ElementGetter getter =
          ArrayData.createElementGetter(array.getElementType().copy(true));
      return IntStream.range(0, elements.size())
          .anyMatch(i -> has(getter.getElementOrNull(elements, i), array.getElementType(), path));
    }
    RowType struct = (RowType) type;
    RowData row = (RowData) value;
    int field = struct.getFieldIndex(path.get(0));
    return !row.isNullAt(field)
        && (path.size() == 1
            || has(
                RowData.createFieldGetter(struct.getTypeAt(field), field).getFieldOrNull(row),
                struct.getTypeAt(field),
                path.subList(1, path.size())));
  }
}
