package dev.refinery.runtime.commit;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.Pause;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.FileUpdates;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.model.RefineryException;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.iceberg.Table;

/** Commits one checkpoint: a snapshot for each table that changed, then the row that names them. */
final class CommitWriter {
  private final Lake lake;
  private final CommitPlan plan;
  private final CommitLog log;
  private final JobMetrics metrics;
  private final InstantSource clock;

  CommitWriter(Lake lake, CommitPlan plan, JobMetrics metrics, InstantSource clock) {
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
    // Archives go last: a record that the raw layer has is then known to every table's schema.
    for (TargetTable target :
        plan.targets().stream()
            .sorted(
                Comparator.comparing((TargetTable each) -> each.kind() == TargetTable.Kind.ARCHIVE))
            .toList()) {
      // Maintenance may have moved an unindexed table on, and an old snapshot would pin its files.
      if (pending.changes(target.name()) || !target.indexed()) {
        Table table = bringUpToDate(target, pending, stamp, restored);
        // Not the table's head, which another writer may have moved already.
        snapshots.put(target.name().toString(), OutsideChanges.ourSnapshot(table));
        rows.put(target.name().toString(), Stamp.newest(table).orElseThrow().rows());
        metrics.changed(target.name(), table);
      }
    }
    Commit commit =
        new Commit(
                stamp.commit(),
                clock.instant().truncatedTo(ChronoUnit.MICROS),
                plan.epoch(),
                pending.checkpoint(),
                plan.fingerprint(),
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

  /** Returns the table, whose newest stamp is then the one that the log's row vouches for. */
  private Table bringUpToDate(
      TargetTable target, PendingCommit pending, Stamp stamp, boolean restored) {
    Table table = lake.load(target.name());
    Optional<String> wanted =
        pending.changes(target.name())
            ? Optional.of(pending.batch())
            : pending.previous().batchOf(target.name());
    if (pending.changes(target.name())) {
      if (!batchOf(table).equals(wanted)) {
        requireFit(target, table, pending, restored);
        commit(target, table, pending, stamp);
      } else if (!target.fits(table)) {
        throw PlanOutdated.changedByAnother(target.name());
      }
    }
    if (!batchOf(table).equals(wanted)) {
      throw PlanOutdated.changedByAnother(target.name());
    }
    return table;
  }

  private static Optional<String> batchOf(Table table) {
    return Stamp.newest(table).map(Stamp::batch);
  }

  private void requireFit(
      TargetTable target, Table table, PendingCommit pending, boolean restored) {
    boolean fits;
    if (!pending.isFirstFor(target.name())) {
      fits = target.fits(table) && batchOf(table).equals(pending.previous().batchOf(target.name()));
    } else {
      // Unless it keeps files, it takes the table as it finds it. Checked after the load, that
      // cannot be a successor's.
      requireOwnership();
      String source = target.name().name();
      Offsets held = Stamp.newest(table).map(Stamp::offsets).orElse(Offsets.NONE).of(source);
      fits =
          target.kind() == TargetTable.Kind.ARCHIVE
              ? held.records() == plan.archived().of(source).records()
              : new FileUpdates(pending.filesOf(target.name())).buildOn(table);
    }
    if (!fits) {
      throw PlanOutdated.changedByAnother(target.name());
    }
    if (!pending.filesOf(target.name()).stream()
        .filter(report -> restored || report.checkpoint() != pending.checkpoint())
        .flatMap(WriterReport.Files::files)
        .allMatch(file -> table.io().newInputFile(file.location()).exists())) {
      throw new PlanOutdated(PlanOutdated.Cause.FILES_DELETED, target.name());
    }
  }

  private static void commit(TargetTable target, Table table, PendingCommit pending, Stamp stamp) {
    FileUpdates updates = new FileUpdates(pending.filesOf(target.name()));
    boolean replaces =
        pending.isFirstFor(target.name()) && target.kind() != TargetTable.Kind.ARCHIVE;
    long rowsBefore = replaces ? 0 : Stamp.newest(table).map(Stamp::rows).orElse(0L);
    TableChange change =
        new TableChange(
            target.name(),
            table,
            stamp
                .withRows(rowsBefore + updates.netRows())
                .withOffsets(target.ancestry().among(stamp.offsets())));
    if (replaces || pending.reshaped().contains(target.name())) {
      target.layout().applyTo(change.transaction());
    }
    Table reshaped = change.transaction().table();
    if (!reshaped.schema().sameSchema(target.table().schema())
        || reshaped.spec().specId() != target.table().spec().specId()) {
      throw PlanOutdated.changedByAnother(target.name());
    }
    updates.addTo(change, pending.checkpoint(), replaces);
    change.commit();
  }
}
