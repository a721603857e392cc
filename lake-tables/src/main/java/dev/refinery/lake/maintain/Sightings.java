package dev.refinery.lake.maintain;

import dev.refinery.lake.Json;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.stored.TableProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * When the records of a raw table were first seen there, in the partitions that have had a record
 * dated in the future. Their highest timestamp says nothing of the age of any record since.
 */
record Sightings(List<Sighting> oldestFirst) {

  /** The records before {@code endOffset} were in the table at {@code millis}. */
  record Sighting(int partition, long endOffset, long millis) {}

  /**
   * Adds at most one for each partition and {@code interval}, and drops those that have expired.
   */
  static Sightings update(AppendedTable raw, Instant now, Duration interval) {
    List<Sighting> stored =
        Json.listProperty(raw.table(), TableProperty.SIGHTINGS, Sighting[].class);
    List<Sighting> all = new ArrayList<>(stored);
    long recently = now.minus(interval).toEpochMilli();
    for (PartitionOffset at : raw.stamp().offsets().of(raw.name().name()).partitions()) {
      if (at.maxTimestamp() > now.toEpochMilli()
          && stored.stream()
              .filter(seen -> seen.partition() == at.partition())
              .allMatch(seen -> seen.millis() <= recently && seen.endOffset() < at.nextOffset())) {
        all.add(new Sighting(at.partition(), at.nextOffset(), now.toEpochMilli()));
      }
    }
    ExpiredRecords expired = ExpiredRecords.of(raw.table());
    all.removeIf(seen -> seen.endOffset() <= expired.of(seen.partition()).endOffset());
    if (!all.equals(stored)) {
      Json.setProperty(raw.table(), TableProperty.SIGHTINGS, all);
    }
    return new Sightings(all);
  }

  /** The records that were seen before a time. */
  Expression before(Instant time) {
    Map<Integer, Long> ends = new TreeMap<>();
    oldestFirst.stream()
        .filter(seen -> seen.millis() < time.toEpochMilli())
        .forEach(seen -> ends.put(seen.partition(), seen.endOffset()));
    return ends.entrySet().stream()
        .map(
            end ->
                Expressions.and(
                    Expressions.equal(PositionColumns.PARTITION, end.getKey()),
                    Expressions.lessThan(PositionColumns.OFFSET, end.getValue())))
        .reduce(Expressions.alwaysFalse(), Expressions::or);
  }
}
