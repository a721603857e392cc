package dev.refinery.bench.lake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.refinery.bench.kafka.Position;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/** Polls a commit log through the catalog, as a reader that waits for fresh data would. */
public final class CommitWatch implements AutoCloseable {
  public static final long POLL_MILLIS = 100;

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Sightings sightings = new Sightings();
  private final Table log;
  private final Future<?> polling;
  private long lastSnapshot;
  private long lastCommit = -1;

  CommitWatch(Table log) {
    this.log = log;
    this.polling = thread.scheduleAtFixedRate(this::poll, 0, POLL_MILLIS, MILLISECONDS);
  }

  /** The {@link System#nanoTime} at which a commit with this event was first seen, if one was. */
  public OptionalLong visibleAt(Position event) throws InterruptedException, ExecutionException {
    if (polling.isDone()) {
      polling.get();
    }
    return sightings.firstCovering(event);
  }

  private void poll() {
    log.refresh();
    long now = System.nanoTime();
    Snapshot snapshot = log.currentSnapshot();
    if (snapshot == null || snapshot.snapshotId() == lastSnapshot) {
      return;
    }
    lastSnapshot = snapshot.snapshotId();
    try (CloseableIterable<Record> commits =
        IcebergGenerics.read(log)
            .useSnapshot(lastSnapshot)
            .select("commit_id", "offsets")
            .where(Expressions.greaterThan("commit_id", lastCommit))
            .build()) {
      for (Record commit : commits) {
        lastCommit = Math.max(lastCommit, (Long) commit.getField("commit_id"));
        List<?> offsets = (List<?>) commit.getField("offsets");
        sightings.add(now, offsets.stream().map(next -> position((Record) next)).toList());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Position position(Record next) {
    return new Position(
        (String) next.getField("source"),
        (Integer) next.getField("kafka_partition"),
        (Long) next.getField("next_offset"));
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}
