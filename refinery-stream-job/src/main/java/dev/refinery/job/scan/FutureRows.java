package dev.refinery.job.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Counts;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowKey;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.record.Decoded;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Newer records of a source that have lost to a row whose {@code order_by} is a time yet to come.
 * Until then, nothing changes such a row.
 *
 * @param records how many of the source's newest have
 * @param key that of the row which has beaten the most, with its {@code order_by}
 */
public record FutureRows(long records, int rows, String key, String orderBy) {
  private static final int NEWEST_RECORDS = 10_000;
  private static final int ROWS_MAX = 100_000;

  /** A time without a zone may be this far ahead of UTC, and a clock a little more. */
  private static final Duration AHEAD = Duration.ofHours(15);

  private record Winner(Object orderBy, Position position) {}

  /** Usually the table's bounds show that there are none, and no file is read. */
  public static Optional<FutureRows> find(
      SourcePlan plan, TableSnapshot table, TableSnapshot raw, Offsets read, Instant now) {
    String name = plan.source().orderBy();
    Types.NestedField column = name == null ? null : table.schema().caseInsensitiveFindField(name);
    if (column == null
        || !(column.type() instanceof Types.TimestampType
            || column.type() instanceof Types.DateType)
        || !table.columns().getFieldNames().equals(plan.columns().getFieldNames())) {
      return Optional.empty();
    }
    Instant limit = now.plus(AHEAD);
    boolean dated = column.type() instanceof Types.DateType;
    int day = (int) LocalDate.ofInstant(limit, ZoneOffset.UTC).toEpochDay();
    Object latest = dated ? day : TimestampData.fromInstant(limit);
    Comparator<@Nullable Object> order = plan.orderOfValues();
    RowData.FieldGetter orderBy = plan.orderBy();
    RowKey key = plan.key();
    Map<Packed, Winner> winners = new HashMap<>();
    String path = table.schema().findColumnName(column.fieldId());
    for (FileScanTask file :
        table.files(
            dated
                ? Expressions.greaterThan(path, day)
                : Expressions.greaterThan(path, ChronoUnit.MICROS.between(Instant.EPOCH, limit)))) {
      table
          .reader()
          .read(
              file,
              row -> {
                Object value = orderBy.getFieldOrNull(row);
                if (order.compare(value, latest) > 0 && winners.size() < ROWS_MAX) {
                  winners.put(
                      key.getKey(row),
                      new Winner(
                          requireNonNull(value),
                          Position.of(row, plan.dataColumns().getFieldCount())));
                }
              });
    }
    Multiset<Packed> lost =
        winners.isEmpty() ? HashMultiset.create() : losers(plan, raw, read, winners);
    return lost.elementSet().stream()
        .max(Comparator.comparingInt(lost::count))
        .map(
            worst ->
                new FutureRows(
                    lost.size(),
                    lost.elementSet().size(),
                    key.describe(worst),
                    RowValues.toText(
                        requireNonNull(
                            RowValues.toJava(
                                FlinkSchemaUtil.convert(column.type()),
                                requireNonNull(winners.get(worst)).orderBy)))));
  }

  private static Multiset<Packed> losers(
      SourcePlan plan, TableSnapshot raw, Offsets read, Map<Packed, Winner> winners) {
    List<PartitionOffset> partitions = read.of(plan.name()).partitions();
    RowKey key = plan.key();
    Multiset<Packed> lost = HashMultiset.create();
    new RawRanges(raw, partitions, plan.source(), plan.dataColumns(), plan.traits())
        .decode(
            at -> at.nextOffset() - Math.max(1, NEWEST_RECORDS / partitions.size()),
            PartitionOffset::nextOffset,
            (record, decoded) -> {
              if ((decoded instanceof Decoded.Change change ? change.after() : decoded)
                  instanceof Decoded.Row values) {
                RowData row = RawRecords.withPosition(values.values(), record);
                Winner winner = winners.get(key.getKey(row));
                if (winner != null
                    && Position.of(row, values.values().length).compareTo(winner.position) > 0) {
                  lost.add(key.getKey(row));
                }
              }
            });
    return lost;
  }

  public String explain(String table) {
    return "%s of %s lost to %s whose order_by lies in the future, such as %s at %s. Add a rule that rejects such times, or send a tombstone for the key."
        .formatted(Counts.of(records, "newer record"), table, Counts.of(rows, "row"), key, orderBy);
  }
}
