package dev.refinery.lake.maintain;

import dev.refinery.lake.Json;
import dev.refinery.lake.Offsets;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.stored.TableProperty;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/** The records that retention has taken from a raw table: the start of each partition. */
public record ExpiredRecords(List<Prefix> partitions) implements Serializable {

  /** The {@code records} records before {@code endOffset} are gone. */
  public record Prefix(int partition, long endOffset, long records) implements Serializable {}

  public static ExpiredRecords of(Table raw) {
    return new ExpiredRecords(Json.listProperty(raw, TableProperty.EXPIRED, Prefix[].class));
  }

  public boolean isEmpty() {
    return partitions.isEmpty();
  }

  public Prefix of(int partition) {
    return partitions.stream()
        .filter(prefix -> prefix.partition() == partition)
        .findFirst()
        .orElse(new Prefix(partition, 0, 0));
  }

  public boolean has(int partition, long offset) {
    return !isEmpty() && offset < of(partition).endOffset();
  }

  public long records() {
    return partitions.stream().mapToLong(Prefix::records).sum();
  }

  /** Where the expired records end, in the partitions that have been read. */
  public Offsets endIn(Offsets read) {
    return new Offsets(
        read.partitions().stream()
            .map(
                at -> {
                  Prefix gone = of(at.partition());
                  return at.advancedTo(gone.endOffset(), at.maxTimestamp(), gone.records());
                })
            .toList());
  }

  /**
   * A partition's highest timestamp so far never falls, so what expires by it is a prefix. So is
   * what expires by the time at which it was seen.
   */
  static void expire(AppendedTable raw, Instant now, Instant cutoff, Duration slack) {
    Sightings sightings = Sightings.update(raw, now, slack);
    RowType columns = FlinkSchemaUtil.convert(raw.table().schema());
    int partition = columns.getFieldIndex(PositionColumns.PARTITION);
    int offset = columns.getFieldIndex(PositionColumns.OFFSET);
    Map<Integer, Prefix> gone = new TreeMap<>();
    of(raw.table()).partitions.forEach(prefix -> gone.put(prefix.partition(), prefix));
    raw.expire(
        time ->
            Expressions.or(
                AppendedTable.before(PositionColumns.MAX_TIMESTAMP, time), sightings.before(time)),
        cutoff,
        slack,
        row ->
            gone.merge(
                row.getInt(partition),
                new Prefix(row.getInt(partition), row.getLong(offset) + 1, 1),
                (a, b) ->
                    new Prefix(
                        a.partition(),
                        Math.max(a.endOffset(), b.endOffset()),
                        a.records() + b.records())),
        change -> change.set(TableProperty.EXPIRED.key(), Json.write(gone.values())));
  }
}
