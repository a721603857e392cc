package dev.refinery.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What Refinery says about each of its snapshots, in the snapshot's summary. The newest stamp is a
 * table property too, because another engine may expire every snapshot that carries one.
 *
 * @param epoch names one line of Flink state; a job that starts over begins a new one
 * @param batch names the files of one checkpoint, so that they are committed once
 * @param rows the table's live rows
 */
public record Stamp(
    long commit, String epoch, long checkpoint, String batch, long rows, Offsets offsets) {
  private static final String COMMIT = "refinery.commit";
  private static final String EPOCH = "refinery.epoch";
  private static final String CHECKPOINT = "refinery.checkpoint";
  private static final String BATCH = "refinery.batch";
  private static final String ROWS = "refinery.rows";
  private static final String OFFSETS = "refinery.offsets";

  /** Empty for no snapshot, and for one that another writer made. */
  public static Optional<Stamp> of(@Nullable Snapshot snapshot) {
    return snapshot == null ? Optional.empty() : of(snapshot.summary());
  }

  private static Optional<Stamp> of(Map<String, String> entries) {
    if (!entries.containsKey(COMMIT)) {
      return Optional.empty();
    }
    Function<String, String> value = key -> requireNonNull(entries.get(key), key);
    return Optional.of(
        new Stamp(
            Long.parseLong(value.apply(COMMIT)),
            value.apply(EPOCH),
            Long.parseLong(value.apply(CHECKPOINT)),
            value.apply(BATCH),
            Long.parseLong(value.apply(ROWS)),
            new Offsets(List.of(Json.read(value.apply(OFFSETS), PartitionOffset[].class)))));
  }

  /** The newest stamp in a table's history, looking past other writers' snapshots. */
  public static Optional<Stamp> newest(Table table) {
    return Streams.stream(SnapshotUtil.currentAncestors(table))
        .flatMap(snapshot -> of(snapshot).stream())
        .findFirst()
        .or(() -> of(table.properties()));
  }

  public Stamp withRows(long count) {
    return new Stamp(commit, epoch, checkpoint, batch, count, offsets);
  }

  Map<String, String> entries() {
    return Map.of(
        COMMIT, Long.toString(commit),
        EPOCH, epoch,
        CHECKPOINT, Long.toString(checkpoint),
        BATCH, batch,
        ROWS, Long.toString(rows),
        OFFSETS, Json.write(offsets.partitions()));
  }
}
