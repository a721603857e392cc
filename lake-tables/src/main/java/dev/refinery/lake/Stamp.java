package dev.refinery.lake;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.google.common.collect.Streams;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What every snapshot that Refinery commits says about itself in its summary.
 *
 * @param epoch names one line of Flink state; a job that starts over begins a new one
 * @param rows the table's live rows
 */
public record Stamp(long commit, String epoch, long checkpoint, long rows, Offsets offsets) {
  private static final String COMMIT = "refinery.commit";
  private static final String EPOCH = "refinery.epoch";
  private static final String CHECKPOINT = "refinery.checkpoint";
  private static final String ROWS = "refinery.rows";
  private static final String OFFSETS = "refinery.offsets";
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  /** Empty for no snapshot, and for one that another writer made. */
  public static Optional<Stamp> of(@Nullable Snapshot snapshot) {
    if (snapshot == null || !snapshot.summary().containsKey(COMMIT)) {
      return Optional.empty();
    }
    Function<String, String> value = key -> requireNonNull(snapshot.summary().get(key), key);
    try {
      return Optional.of(
          new Stamp(
              Long.parseLong(value.apply(COMMIT)),
              value.apply(EPOCH),
              Long.parseLong(value.apply(CHECKPOINT)),
              Long.parseLong(value.apply(ROWS)),
              new Offsets(List.of(JSON.readValue(value.apply(OFFSETS), PartitionOffset[].class)))));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The newest stamp in a table's history, looking past other writers' snapshots. */
  public static Optional<Stamp> newest(Table table) {
    return Streams.stream(org.apache.iceberg.util.SnapshotUtil.currentAncestors(table))
        .flatMap(snapshot -> of(snapshot).stream())
        .findFirst();
  }

  public void setOn(SnapshotUpdate<?> update) {
    update.set(COMMIT, Long.toString(commit));
    update.set(EPOCH, epoch);
    update.set(CHECKPOINT, Long.toString(checkpoint));
    update.set(ROWS, Long.toString(rows));
    update.set(OFFSETS, JSON.valueToTree(offsets.partitions()).toString());
  }
}
