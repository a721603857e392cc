package dev.refinery.runtime.commit;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.FileUpdates;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/** Makes the snapshots of one commit, of many tables side by side. */
final class TableCommits {
  static final String OVERTAKEN =
      "Another engine has changed its files, so it is worked out again.";

  private final Lake lake;
  private final CommitPlan plan;
  private final Executor threads;

  TableCommits(Lake lake, CommitPlan plan, Executor threads) {
    this.lake = lake;
    this.plan = plan;
    this.threads = threads;
  }

  Map<TableName, Table> load(List<TargetTable> targets) {
    Map<TableName, Table> tables = new ConcurrentHashMap<>();
    sideBySide(targets, target -> tables.put(target.name(), lake.load(target.name())));
    return tables;
  }

  /**
   * The tables that cannot take this commit as another engine has changed them, with those made
   * from them. It is empty unless the others can go on without them.
   */
  Map<TableName, Failure> overtaken(Map<TableName, Table> tables, PendingCommit pending) {
    List<TargetTable> unfit =
        plan.targets().stream()
            .filter(
                target ->
                    pending.changes(target.name())
                        && isOvertaken(target, requireNonNull(tables.get(target.name())), pending))
            .toList();
    Map<TableName, Failure> paused =
        Failure.spread(
            plan, unfit.stream().map(target -> new Failure(target.name(), OVERTAKEN)).toList());
    // The raw layer vouches for the rejects, and a torn commit has to be finished whole.
    return unfit.stream()
                .anyMatch(
                    target ->
                        target.kind() == TargetTable.Kind.ARCHIVE
                            || (target.ancestry().tables().isEmpty()
                                && target.ancestry().siblings().isEmpty()))
            || Maps.filterKeys(tables, paused::containsKey).values().stream()
                .anyMatch(table -> batchOf(table).equals(Optional.of(pending.batch())))
        ? Map.of()
        : paused;
  }

  private static boolean isOvertaken(TargetTable target, Table table, PendingCommit pending) {
    return pending.isFirstFor(target.name())
        ? OutsideChanges.of(table) != OutsideChanges.UNTOUCHED
            && !new FileUpdates(pending.filesOf(target.name())).buildOn(table)
        : !target.fits(table);
  }

  /** Afterwards, each of the tables' newest stamp is the one that the log's row vouches for. */
  void bringUpToDate(
      Map<TableName, Table> tables, PendingCommit pending, Stamp stamp, boolean restored) {
    // After a crash, a source's table must have its rejects, and a record in the raw layer its
    // columns.
    Multimap<Integer, TargetTable> waves = MultimapBuilder.treeKeys().arrayListValues().build();
    plan.targets().stream()
        .filter(target -> tables.containsKey(target.name()))
        .forEach(
            target ->
                waves.put(
                    target.kind() == TargetTable.Kind.ARCHIVE
                        ? 2
                        : target.ancestry().sources().isEmpty() ? 0 : 1,
                    target));
    for (Collection<TargetTable> wave : waves.asMap().values()) {
      sideBySide(
          Multimaps.index(
                  wave,
                  target ->
                      Sets.union(target.ancestry().siblings(), Set.of(target.name()))
                          .immutableCopy())
              .asMap()
              .values(),
          siblings ->
              siblings.forEach(
                  target ->
                      bringUpToDate(
                          target,
                          requireNonNull(tables.get(target.name())),
                          pending,
                          stamp,
                          restored)));
    }
  }

  /** After a failure, nothing more is begun, and nothing is left running. */
  private <T> void sideBySide(Collection<T> items, Consumer<T> work) {
    AtomicReference<Throwable> failure = new AtomicReference<>();
    CompletableFuture.allOf(
            items.stream()
                .map(
                    item ->
                        CompletableFuture.runAsync(
                            () -> {
                              try {
                                if (failure.get() == null) {
                                  work.accept(item);
                                }
                              } catch (RuntimeException | Error e) {
                                failure.compareAndSet(null, e);
                              }
                            },
                            threads))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    if (failure.get() != null) {
      Throwables.throwIfUnchecked(failure.get());
    }
  }

  private void bringUpToDate(
      TargetTable target, Table table, PendingCommit pending, Stamp stamp, boolean restored) {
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
      // Unless it keeps files, it takes the table as it finds it.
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
