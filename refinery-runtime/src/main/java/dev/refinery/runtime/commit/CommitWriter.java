package dev.refinery.runtime.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Lake;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.Pause;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.model.RefineryException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.iceberg.Table;

/** Commits one checkpoint: a snapshot for each table that changed, then the row that names them. */
final class CommitWriter {
  /** Added to the fingerprint of a commit that lacks files which its checkpoint has handed over. */
  private static final String BROKEN = "+";

  private final TableCommits snapshotter;
  private final Supplier<Set<TableName>> maintained;
  private final Lake lake;
  private final CommitPlan plan;
  private final CommitLog log;
  private final JobMetrics metrics;
  private final InstantSource clock;

  /** {@code maintained} gives the tables that may have moved since it was last asked. */
  CommitWriter(
      Lake lake,
      CommitPlan plan,
      JobMetrics metrics,
      InstantSource clock,
      TableCommits snapshotter,
      Supplier<Set<TableName>> maintained) {
    this.snapshotter = snapshotter;
    this.maintained = maintained;
    this.metrics = metrics;
    this.clock = clock;
    this.lake = lake;
    this.plan = plan;
    log = CommitLog.ensure(lake, plan.log());
  }

  Optional<Commit> last() {
    return log.last();
  }

  void requireOwnership() {
    try {
      log.requireOwner(plan.owner());
    } catch (RefineryException takenOver) {
      // Restarted by Flink, it would go on writing checkpoints beside those of its successor.
      throw new SuppressRestartsException(takenOver);
    }
  }

  /** The batch of the log's last commit, if that is of this line of state. */
  Optional<String> loggedBatch() {
    return ours(log.last()).flatMap(commit -> log.lastBatch());
  }

  private Optional<Commit> ours(Optional<Commit> last) {
    return last.filter(commit -> Epochs.areOfOneLine(commit.epoch(), plan.epoch()));
  }

  /** After a broken commit, only a revision can go on, in which the paused tables start over. */
  void requireUnbroken() {
    log.last()
        .filter(last -> last.epoch().equals(plan.epoch()) && last.fingerprint().endsWith(BROKEN))
        .ifPresent(
            last -> {
              throw new PlanOutdated(
                  PlanOutdated.Cause.TABLE_OVERTAKEN,
                  last.paused().values().stream()
                      .filter(pause -> pause.reason().equals(TableCommits.OVERTAKEN))
                      .map(Pause::cause)
                      .distinct()
                      .collect(joining(", ")));
            });
  }

  /** The state has handed over all files up to here, so the log must end exactly here. */
  void requireCommitted(CommitChain chain) {
    if (!loggedBatch().equals(chain.batchOf(plan.log()))) {
      throw new PlanOutdated(
          ours(log.last()).map(Commit::checkpoint).orElse(0L) < chain.checkpoint()
              ? PlanOutdated.Cause.CATALOG_BEHIND
              : PlanOutdated.Cause.CHECKPOINT_FORKED);
    }
  }

  /**
   * Whatever an earlier attempt has done is not done again.
   *
   * @param restored whether the files may have lain uncommitted for long enough to be cleaned away
   */
  void commit(PendingCommit pending, boolean restored) {
    requireOwnership();
    Optional<Commit> last = log.last();
    Optional<Commit> previous = ours(last);
    Optional<String> logged = previous.flatMap(commit -> log.lastBatch());
    if (logged.equals(Optional.of(pending.batch()))) {
      return;
    }
    if (!logged.equals(pending.previous().batchOf(plan.log()))) {
      throw PlanOutdated.changedByAnother(plan.log());
    }
    // Maintenance may have moved an unindexed table on, and an old snapshot would pin its files.
    Set<TableName> moved = maintained.get();
    Map<TableName, Table> tables =
        snapshotter.load(
            plan.targets().stream()
                .filter(
                    target ->
                        pending.changes(target.name())
                            || (!target.indexed()
                                && moved.contains(target.name())
                                && !pending.paused().containsKey(target.name())))
                .toList());
    if (tables.keySet().stream().anyMatch(pending::isFirstFor)) {
      // Checked after the load, what a first commit replaces cannot be a successor's.
      requireOwnership();
    }
    Map<TableName, Failure> overtaken = snapshotter.overtaken(tables, pending);
    tables.keySet().removeAll(overtaken.keySet());
    commit(
        pending.without(overtaken),
        tables,
        last,
        restored,
        plan.fingerprint() + (overtaken.isEmpty() ? "" : BROKEN));
    if (!overtaken.isEmpty()) {
      requireUnbroken();
    }
  }

  private void commit(
      PendingCommit pending,
      Map<TableName, Table> tables,
      Optional<Commit> last,
      boolean restored,
      String fingerprint) {
    Optional<Commit> previous = ours(last);
    Stamp stamp =
        new Stamp(
            last.map(Commit::id).orElse(0L) + 1,
            plan.epoch(),
            pending.checkpoint(),
            pending.batch(),
            0,
            pending.reached().offsets());
    Map<String, Long> snapshots = new TreeMap<>(previous.map(Commit::snapshots).orElse(Map.of()));
    Map<String, Long> rows = new TreeMap<>(previous.map(Commit::rows).orElse(Map.of()));
    Set<String> written =
        plan.targets().stream()
            .map(target -> target.name().toString())
            .collect(Collectors.toCollection(HashSet::new));
    pending.paused().keySet().forEach(table -> written.remove(table.toString()));
    snapshots.keySet().retainAll(written);
    rows.keySet().retainAll(written);
    snapshots.putAll(pending.reached().inputs());
    Map<String, Pause> paused = pauses(pending, last);
    paused.forEach(
        (table, pause) ->
            last.filter(unused -> pause.reflects() > 0)
                .ifPresent(
                    commit -> {
                      snapshots.put(table, requireNonNull(commit.snapshots().get(table)));
                      rows.put(table, commit.rows().getOrDefault(table, 0L));
                    }));
    snapshotter.bringUpToDate(tables, pending, stamp, restored);
    tables.forEach(
        (name, table) -> {
          // Not the table's head, which another writer may have moved already.
          snapshots.put(name.toString(), OutsideChanges.ourSnapshot(table));
          rows.put(name.toString(), Stamp.newest(table).orElseThrow().rows());
          metrics.changed(name, table);
        });
    Commit commit =
        new Commit(
                stamp.commit(),
                clock.instant().truncatedTo(ChronoUnit.MICROS),
                plan.epoch(),
                pending.checkpoint(),
                fingerprint,
                pending.reached().upstreamCommit(),
                pending.reached().offsets(),
                snapshots,
                rows)
            .pausing(paused);
    if (pending.date() != null) {
      commit = commit.on(pending.date());
    }
    log.append(
        commit, pending.batch(), plan.owner(), pending.first() ? plan.properties() : Map.of());
    metrics.committed(commit);
  }

  private Map<String, Pause> pauses(PendingCommit pending, Optional<Commit> last) {
    Instant now = clock.instant().truncatedTo(ChronoUnit.MICROS);
    Map<String, Pause> paused = new TreeMap<>();
    pending
        .paused()
        .forEach(
            (table, failure) -> {
              // It may have been dropped and made again since.
              Optional<Commit> before =
                  last.filter(
                      commit ->
                          !commit.has(table)
                              || !pending.isFirstFor(table)
                              || Stamp.newest(lake.load(table)).isPresent());
              paused.put(table.toString(), pause(table, failure, before, now));
            });
    return paused;
  }

  private static Pause pause(TableName table, Failure failure, Optional<Commit> last, Instant now) {
    Optional<Pause> before = last.map(commit -> commit.paused().get(table.toString()));
    return new Pause(
        before
            .map(Pause::reflects)
            .orElse(last.filter(commit -> commit.has(table)).map(Commit::id).orElse(0L)),
        before.map(Pause::since).orElse(now),
        failure.table().toString(),
        failure.reason());
  }
}
