package dev.refinery.lake.commit;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.write.Target;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.jspecify.annotations.Nullable;

/** Commits one checkpoint: a snapshot for each table that changed, then the row that names them. */
final class CommitWriter {
  private final Lake lake;
  private final CommitPlan plan;
  private final CommitLog log;

  CommitWriter(Lake lake, CommitPlan plan) {
    this.lake = lake;
    this.plan = plan;
    log = CommitLog.ensure(lake, plan.log());
  }

  /** Returns the log's newest commit. Whatever an earlier attempt has done is not done again. */
  Commit commit(PendingCommit pending) {
    Optional<Commit> last = log.last();
    Optional<Commit> previous = last.filter(commit -> commit.epoch().equals(plan.epoch()));
    if (previous.isPresent() && previous.get().checkpoint() >= pending.checkpoint()) {
      return previous.get();
    }
    if (previous.isEmpty() && !pending.first()) {
      throw RefineryException.failed(
          "Another job has committed to %s, so this one stops. Run one job per project."
              .formatted(plan.log()));
    }
    long id = last.map(Commit::id).orElse(0L) + 1;
    Map<String, Long> snapshots = new TreeMap<>(previous.map(Commit::snapshots).orElse(Map.of()));
    Map<String, Long> rows = new TreeMap<>(previous.map(Commit::rows).orElse(Map.of()));
    snapshots.putAll(pending.reached().inputs());
    // Archives go last: a record that the raw layer has is then known to every table's schema.
    for (Target target :
        plan.targets().stream().sorted(Comparator.comparing(Target::keepsRows)).toList()) {
      List<Report.Written> files =
          pending.files().stream().filter(file -> file.table().equals(target.name())).toList();
      if (pending.first() || !files.isEmpty()) {
        Snapshot snapshot = commit(target, id, pending, files, previous);
        snapshots.put(target.name().toString(), snapshot.snapshotId());
        rows.put(target.name().toString(), Stamp.of(snapshot).orElseThrow().rows());
      }
    }
    Commit commit =
        new Commit(
            id,
            Instant.now().truncatedTo(ChronoUnit.MICROS),
            plan.epoch(),
            pending.checkpoint(),
            plan.fingerprint(),
            pending.reached().upstreamCommit(),
            pending.reached().offsets(),
            snapshots,
            rows);
    log.append(commit);
    return commit;
  }

  private Snapshot commit(
      Target target,
      long id,
      PendingCommit pending,
      List<Report.Written> files,
      Optional<Commit> previous) {
    Table table = lake.load(target.name());
    Snapshot head = table.currentSnapshot();
    if (Stamp.of(head)
        .filter(s -> s.epoch().equals(plan.epoch()) && s.checkpoint() == pending.checkpoint())
        .isPresent()) {
      return head;
    }
    if (previous.isPresent()
        ? head == null || head.snapshotId() != previous.get().snapshot(target.name())
        : target.keepsRows() && archiveMoved(target, table)) {
      throw changedByAnother(target);
    }
    Transaction transaction = table.newTransaction();
    boolean replaces = pending.first() && !target.keepsRows();
    if (replaces) {
      target.layout().applyTo(transaction);
    }
    if (!transaction.table().schema().sameSchema(target.table().schema())
        || transaction.table().spec().specId() != target.table().spec().specId()) {
      throw changedByAnother(target);
    }
    RowDelta delta = transaction.newRowDelta();
    long rows = replaces ? 0 : Stamp.newest(table).map(Stamp::rows).orElse(0L);
    if (replaces && head != null) {
      removeEverything(table, head, delta);
    }
    for (Report.Written written : files) {
      written.dataFiles().forEach(delta::addRows);
      written.deleteFiles().forEach(delta::addDeletes);
      rows += written.dataFiles().stream().mapToLong(DataFile::recordCount).sum();
      rows -= written.deleteFiles().stream().mapToLong(DeleteFile::recordCount).sum();
    }
    new Stamp(id, plan.epoch(), pending.checkpoint(), rows, pending.reached().offsets())
        .setOn(delta);
    // Positions hold only for the files as we left them, so no retry may build on another snapshot.
    delta.validateWith(
        history -> {
          if (!Objects.equals(idOf(Iterables.getFirst(history, null)), idOf(head))) {
            throw changedByAnother(target);
          }
          return true;
        });
    delta.commit();
    transaction.commitTransaction();
    return transaction.table().currentSnapshot();
  }

  private boolean archiveMoved(Target target, Table table) {
    Offsets held = Stamp.newest(table).map(Stamp::offsets).orElse(Offsets.NONE);
    return !plan.archived().covers(held.of(target.name().name()));
  }

  /** In the same snapshot as the new rows, so that no reader ever sees the table empty. */
  private static void removeEverything(Table table, Snapshot head, RowDelta delta) {
    try {
      for (ManifestFile manifest : head.dataManifests(table.io())) {
        try (var reader = ManifestFiles.read(manifest, table.io(), table.specs())) {
          reader.forEach(delta::removeRows);
        }
      }
      for (ManifestFile manifest : head.deleteManifests(table.io())) {
        try (var reader = ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
          reader.forEach(delta::removeDeletes);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    delta.validateFromSnapshot(head.snapshotId());
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }

  private static PlanOutdated changedByAnother(Target target) {
    return new PlanOutdated("another writer changed " + target.name());
  }
}
