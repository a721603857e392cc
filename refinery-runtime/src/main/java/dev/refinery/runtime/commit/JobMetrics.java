package dev.refinery.runtime.commit;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.lake.write.TargetTable;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's gauges, which its committer keeps. The job's input is watched from a thread of their own,
 * so that lag goes on growing while the job's tasks are stuck.
 */
public final class JobMetrics implements AutoCloseable {
  /** The metric group that all of Refinery's metrics are in. */
  public static final String GROUP = "refinery";

  private static final Logger LOG = LoggerFactory.getLogger(JobMetrics.class);
  private static final Duration FIRST_LOOK = Duration.ofSeconds(2);
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(5);

  /**
   * What the metrics need to know of a job, beyond its plan.
   *
   * @param pause how long it waits between two steps, besides its checkpoints' interval
   */
  public record Subject(Upstream upstream, Duration pause, TableName rejects, TableName orphans)
      implements Serializable {}

  private record Files(long data, long deletes, long bytes) {
    static Files of(@Nullable Snapshot snapshot) {
      Map<String, String> summary = snapshot == null ? Map.of() : snapshot.summary();
      return new Files(
          Long.parseLong(summary.getOrDefault(SnapshotSummary.TOTAL_DATA_FILES_PROP, "0")),
          Long.parseLong(summary.getOrDefault(SnapshotSummary.TOTAL_DELETE_FILES_PROP, "0")),
          Long.parseLong(summary.getOrDefault(SnapshotSummary.TOTAL_FILE_SIZE_PROP, "0")));
    }
  }

  private final MetricGroup group;
  private final Subject subject;
  private final Lake lake;
  private final CommitPlan plan;
  private final Thread watcher = new Thread(this::watch, "Metrics");
  private final Map<String, SourceLag> sources = new HashMap<>();
  private final Map<TableName, Files> files = new ConcurrentHashMap<>();
  private Instant completeAtStart = Instant.now();
  private volatile Optional<Commit> last = Optional.empty();
  private volatile Optional<Instant> committingSince = Optional.empty();
  private volatile Duration commitTime = Duration.ZERO;
  private volatile int problems;
  private volatile boolean closed;

  JobMetrics(MetricGroup operator, Subject subject, Lake lake, CommitPlan plan) {
    group = operator.addGroup(GROUP);
    this.subject = subject;
    this.lake = lake;
    this.plan = plan;
  }

  void start(Optional<Commit> before, Duration checkpointInterval) {
    last = before;
    // So that a job which keeps restarting does not look fresh.
    completeAtStart = before.map(Commit::committedAt).orElse(completeAtStart);
    group.gauge("commit_id", () -> last.map(Commit::id).orElse(0L));
    group.gauge("commit_seconds", () -> seconds(commitTime()));
    group.gauge("interval_seconds", () -> seconds(checkpointInterval.plus(subject.pause())));
    group.gauge("rejects", () -> rows(subject.rejects()));
    group.gauge("orphans", () -> rows(subject.orphans()));
    group.gauge("problems", () -> problems);
    group.gauge("paused_tables", () -> last.map(commit -> commit.pausesToShow().size()).orElse(0));
    watcher.setDaemon(true);
    watcher.start();
  }

  /** Times a commit together with the maintenance after it. */
  void time(Runnable commit) {
    Instant since = Instant.now();
    committingSince = Optional.of(since);
    try {
      commit.run();
    } finally {
      commitTime = Duration.between(since, Instant.now());
      committingSince = Optional.empty();
    }
  }

  private Duration commitTime() {
    return committingSince
        .map(since -> Duration.between(since, Instant.now()))
        .filter(soFar -> soFar.compareTo(commitTime) > 0)
        .orElse(commitTime);
  }

  synchronized void committed(Commit commit) {
    last = Optional.of(commit);
    sources.forEach((source, lag) -> lag.committed(commit.offsets().of(source)));
  }

  void changed(TableName name, Table table) {
    if (files.put(name, Files.of(table.currentSnapshot())) == null) {
      register(name);
    }
  }

  private void register(TableName name) {
    MetricGroup table = group.addGroup("table", name.toString());
    table.gauge("rows", () -> rows(name));
    table.gauge("data_files", () -> requireNonNull(files.get(name)).data());
    table.gauge("delete_files", () -> requireNonNull(files.get(name)).deletes());
    table.gauge("bytes", () -> requireNonNull(files.get(name)).bytes());
  }

  private long rows(TableName table) {
    return last.map(commit -> commit.rows(table)).orElse(0L);
  }

  private Offsets committedOffsets() {
    return last.map(Commit::offsets).orElse(plan.archived());
  }

  private void watch() {
    try {
      Thread.sleep(FIRST_LOOK.toMillis());
      try (Upstream.Ends ends = subject.upstream().open(lake)) {
        while (!closed) {
          look(ends);
          Thread.sleep(LOOK_INTERVAL.toMillis());
        }
      }
    } catch (InterruptedException stopped) {
      LOG.debug("The metrics of {} end with its job", plan.log());
    }
  }

  private void look(Upstream.Ends ends) {
    try {
      if (plan.owner().startsWith(ControlChannel.DEPLOYED)) {
        problems = ControlChannel.of(lake, plan.log()).problems().size();
      }
      Instant at = Instant.now();
      looked(at, ends.beyond(committedOffsets()));
      // A restored job may not change a table for a long time.
      for (TargetTable target : plan.targets()) {
        TableName name = target.name();
        if (!files.containsKey(name)
            && last.filter(commit -> commit.has(name)).isPresent()
            && files.putIfAbsent(name, Files.of(lake.load(name).currentSnapshot())) == null) {
          register(name);
        }
      }
    } catch (RuntimeException e) {
      // Freshness grows meanwhile, even if no look has succeeded yet.
      committedOffsets().partitions().forEach(partition -> update(partition.source(), lag -> {}));
      LOG.debug("The input of {} cannot be looked at", plan.log(), e);
    }
  }

  private synchronized void looked(Instant at, Offsets ends) {
    for (String source :
        ends.partitions().stream().map(PartitionOffset::source).distinct().toList()) {
      update(source, lag -> lag.looked(at, ends.of(source)));
    }
  }

  /** A source's gauges appear only once they have a value. */
  private synchronized void update(String source, Consumer<SourceLag> change) {
    boolean known = sources.containsKey(source);
    SourceLag lag =
        sources.computeIfAbsent(
            source, unused -> new SourceLag(committedOffsets().of(source), completeAtStart));
    change.accept(lag);
    if (!known) {
      MetricGroup gauges = group.addGroup("source", source);
      gauges.gauge("lag", lag::offsets);
      gauges.gauge("freshness_seconds", () -> seconds(lag.age(Instant.now())));
    }
  }

  private static double seconds(Duration duration) {
    return Math.max(0, duration.toMillis()) / 1000.0;
  }

  @Override
  public void close() {
    closed = true;
    watcher.interrupt();
    Uninterruptibles.joinUninterruptibly(watcher, LOOK_INTERVAL);
  }
}
