package dev.refinery.runtime.commit;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.FileUpdates;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.model.RefineryException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.iceberg.Table;

/** Commits one checkpoint: a snapshot for each table that changed, then the row that names them. */
final class CommitWriter {
  private final Lake lake;
  private final CommitPlan plan;
  private final CommitLog log;
  private final JobMetrics metrics;

  CommitWriter(Lake lake, CommitPlan plan, JobMetrics metrics) {
    this.metrics = metrics;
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

  /** The state has handed over all files up to this checkpoint, so the tables must have them. */
  void requireCommitted(long checkpoint) {
    if (log.last()
            .filter(commit -> commit.epoch().equals(plan.epoch()))
            .map(Commit::checkpoint)
            .orElse(0L)
        < checkpoint) {
      throw new PlanOutdated("the catalog is older than the checkpoint");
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
    Optional<Commit> previous = last.filter(commit -> commit.epoch().equals(plan.epoch()));
    if (previous.isPresent() && previous.get().checkpoint() >= pending.checkpoint()) {
      return;
    }
    if (previous.isEmpty() && !pending.first()) {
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
    snapshots.putAll(pending.reached().inputs());
    // Archives go last: a record that the raw layer has is then known to every table's schema.
    for (TargetTable target :
        plan.targets().stream()
            .sorted(
                Comparator.comparing((TargetTable each) -> each.kind() == TargetTable.Kind.ARCHIVE))
            .toList()) {
      boolean changed = pending.first() || !pending.filesOf(target.name()).isEmpty();
      // Maintenance may have moved an unindexed table on, and an old snapshot would pin its files.
      if (changed || !target.indexed()) {
        Table table = lake.load(target.name());
        if (changed) {
          commitOnce(target, table, pending, stamp, restored);
        }
        // Not the table's head, which another writer may have moved already.
        snapshots.put(target.name().toString(), OutsideChanges.ourSnapshot(table));
        rows.put(target.name().toString(), Stamp.newest(table).orElseThrow().rows());
        metrics.changed(target.name(), table);
      }
    }
    Commit commit =
        new Commit(
            stamp.commit(),
            Instant.now().truncatedTo(ChronoUnit.MICROS),
            plan.epoch(),
            pending.checkpoint(),
            plan.fingerprint(),
            pending.reached().upstreamCommit(),
            pending.reached().offsets(),
            snapshots,
            rows);
    log.append(commit, plan.owner());
    metrics.committed(commit);
  }

  private void commitOnce(
      TargetTable target, Table table, PendingCommit pending, Stamp stamp, boolean restored) {
    if (Stamp.newest(table).filter(newest -> newest.batch().equals(pending.batch())).isEmpty()) {
      requireFit(target, table, pending, stamp, restored);
      commit(target, table, pending, stamp);
    } else if (!target.fits(table)) {
      throw PlanOutdated.changedByAnother(target.name());
    }
  }

  private void requireFit(
      TargetTable target, Table table, PendingCommit pending, Stamp stamp, boolean restored) {
    Optional<Stamp> newest = Stamp.newest(table);
    boolean fits;
    if (!pending.first()) {
      fits =
          target.fits(table)
              && newest
                  .filter(s -> s.epoch().equals(plan.epoch()) && s.commit() < stamp.commit())
                  .isPresent();
    } else {
      String source = target.name().name();
      Offsets held = newest.map(Stamp::offsets).orElse(Offsets.NONE).of(source);
      fits =
          target.kind() != TargetTable.Kind.ARCHIVE
              || held.records() == plan.archived().of(source).records();
    }
    if (!fits) {
      throw PlanOutdated.changedByAnother(target.name());
    }
    if (restored
        && !pending.filesOf(target.name()).stream()
            .flatMap(WriterReport.Files::files)
            .allMatch(file -> table.io().newInputFile(file.location()).exists())) {
      throw new PlanOutdated(
          "files of " + target.name() + " were deleted before they were committed");
    }
  }

  private static void commit(TargetTable target, Table table, PendingCommit pending, Stamp stamp) {
    FileUpdates updates = new FileUpdates(pending.filesOf(target.name()));
    boolean replaces = pending.first() && target.kind() != TargetTable.Kind.ARCHIVE;
    long rowsBefore = replaces ? 0 : Stamp.newest(table).map(Stamp::rows).orElse(0L);
    TableChange change =
        new TableChange(target.name(), table, stamp.withRows(rowsBefore + updates.netRows()));
    if (replaces) {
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
