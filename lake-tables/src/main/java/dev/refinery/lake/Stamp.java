package dev.refinery.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.refinery.model.stored.SummaryKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What Refinery says about each of its snapshots, in the snapshot's summary. The newest stamp is a
 * table property too, because another engine may expire every snapshot that carries one.
 *
 * @param epoch names one plan of a job, and its line of Flink state: see {@link Epochs}
 * @param batch names the files of one checkpoint, so that they are committed once
 * @param rows the table's live rows
 * @param offsets of the sources that the table is made from; the commit log's row has all
 */
public record Stamp(
    long commit, String epoch, long checkpoint, String batch, long rows, Offsets offsets) {

  /** Empty for no snapshot, and for one that another writer made. */
  public static Optional<Stamp> of(@Nullable Snapshot snapshot) {
    return snapshot == null ? Optional.empty() : of(snapshot.summary());
  }

  private static Optional<Stamp> of(Map<String, String> entries) {
    if (!entries.containsKey(SummaryKey.COMMIT.key())) {
      return Optional.empty();
    }
    Function<SummaryKey, String> value =
        each -> requireNonNull(entries.get(each.key()), each.key());
    return Optional.of(
        new Stamp(
            Long.parseLong(value.apply(SummaryKey.COMMIT)),
            value.apply(SummaryKey.EPOCH),
            Long.parseLong(value.apply(SummaryKey.CHECKPOINT)),
            value.apply(SummaryKey.BATCH),
            Long.parseLong(value.apply(SummaryKey.ROWS)),
            new Offsets(
                List.of(Json.read(value.apply(SummaryKey.OFFSETS), PartitionOffset[].class)))));
  }

  /** The newest stamp in a table's history, looking past other writers' snapshots. */
  public static Optional<Stamp> newest(Table table) {
    return newest(table, table.currentSnapshot());
  }

  /** The same, as of a snapshot. */
  public static Optional<Stamp> newest(Table table, @Nullable Snapshot asOf) {
    return Stream.ofNullable(asOf)
        .flatMap(
            last -> Streams.stream(SnapshotUtil.ancestorsOf(last.snapshotId(), table::snapshot)))
        .flatMap(snapshot -> of(snapshot).stream())
        .findFirst()
        .or(() -> of(table.properties()));
  }

  public Stamp withRows(long count) {
    return new Stamp(commit, epoch, checkpoint, batch, count, offsets);
  }

  public Stamp withOffsets(Offsets own) {
    return new Stamp(commit, epoch, checkpoint, batch, rows, own);
  }

  Map<String, String> entries() {
    return Map.of(
        SummaryKey.COMMIT.key(), Long.toString(commit),
        SummaryKey.EPOCH.key(), epoch,
        SummaryKey.CHECKPOINT.key(), Long.toString(checkpoint),
        SummaryKey.BATCH.key(), batch,
        SummaryKey.ROWS.key(), Long.toString(rows),
        SummaryKey.OFFSETS.key(), Json.write(offsets.partitions()));
  }
}
