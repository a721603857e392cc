package dev.refinery.runtime.commit;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.log.Revision;
import dev.refinery.lake.maintain.Maintenance;
import dev.refinery.lake.write.FileUpdates;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.rows.OpaqueType;
import dev.refinery.runtime.flow.Barrier;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * The commit protocol between checkpoints, without Flink. Reports gather until a barrier seals them
 * as a {@link PendingCommit}, which is committed once its checkpoint is complete. It stays in the
 * state until then, so a restored job commits it again, which is harmless.
 */
final class CommitQueue {
  /** File times can be this much coarser than the clock. */
  private static final Duration FILE_TIME_PRECISION = Duration.ofSeconds(2);

  /** {@code sealed} covers the pending commits too. */
  record State(
      String epoch,
      CommitChain sealed,
      WriterReport.Reached reached,
      @Nullable LocalDate date,
      List<WriterReport.Files> files,
      List<PendingCommit> pending)
      implements Serializable {
    static final String NAME = "commits";
    static final OpaqueType<State> TYPE = new JavaSerialized<>(State.class);

    static State initial(CommitPlan plan) {
      return new State(
          plan.epoch(),
          CommitChain.NONE,
          new WriterReport.Reached(plan.archived()),
          null,
          List.of(),
          List.of());
    }

    /** Throws unless it is this plan's, or exactly the one that the plan revises. */
    State takenOverBy(CommitPlan plan) {
      Revision revision = plan.revision();
      if (epoch.equals(plan.epoch())) {
        return this;
      } else if (revision == null || !revision.from().equals(epoch)) {
        throw new PlanOutdated(PlanOutdated.Cause.CHECKPOINT_FORKED);
      }
      List<WriterReport.Files> waiting =
          files.stream().filter(report -> revision.kept().contains(report.table())).toList();
      if (!sealed.batchOf(plan.log()).equals(Optional.of(revision.batch()))
          || !waiting.stream().allMatch(WriterReport.Marked.class::isInstance)
          || (sealed.opening() && reached.upstreamCommit() != null)) {
        throw new PlanOutdated(PlanOutdated.Cause.COMMIT_UNFINISHED);
      }
      return new State(
          plan.epoch(),
          sealed.keeping(table -> table.equals(plan.log()) || revision.kept().contains(table)),
          new WriterReport.Reached(plan.archived()),
          revision.keepsDate() ? date : null,
          waiting,
          List.of());
    }
  }

  private final CommitPlan plan;
  private final CommitWriter writer;
  private final JobMetrics metrics;
  private final Maintenance maintenance;
  private final List<WriterReport.Files> files;
  private final Deque<PendingCommit> pending;
  private final List<WriterReport.Failing> failing = new ArrayList<>();
  private WriterReport.Reached reached;
  private @Nullable LocalDate date;
  private CommitChain sealed;
  private boolean moved;
  private Instant compactingSince = Instant.MAX;

  /** Every file that was begun before this has been reported. */
  private Instant reportedUpTo = Instant.EPOCH;

  CommitQueue(
      Lake lake,
      CommitPlan plan,
      State state,
      JobMetrics metrics,
      InstantSource clock,
      Executor tableThreads) {
    this.plan = plan;
    this.metrics = metrics;
    maintenance = new Maintenance(lake, plan, clock);
    writer =
        new CommitWriter(
            lake,
            plan,
            metrics,
            clock,
            new TableCommits(lake, plan, tableThreads),
            maintenance::takeMoved);
    sealed = state.sealed();
    reached = state.reached();
    date = state.date();
    files = new ArrayList<>(state.files());
    pending = new ArrayDeque<>(state.pending());
    // An epoch has a first commit to make even if no record comes.
    moved = sealed.opening();
  }

  Optional<Commit> lastCommit() {
    return writer.last();
  }

  void requireOwnership() {
    writer.requireOwnership();
  }

  /** Finishes the commits that the state had pending. It comes before all else. */
  void recover() {
    writer.requireUnbroken();
    Optional<String> logged = writer.loggedBatch();
    int done = Iterables.indexOf(pending, commit -> logged.equals(Optional.of(commit.batch())));
    if (done < 0) {
      writer.requireCommitted(pending.isEmpty() ? sealed : pending.getFirst().previous());
    }
    for (int earlier = 0; earlier < done; earlier++) {
      pending.removeFirst();
    }
    commitUpTo(Long.MAX_VALUE, true);
  }

  void add(WriterReport report) {
    if (report instanceof WriterReport.Files written) {
      files.add(written);
      moved |= written instanceof WriterReport.Compacted && sealed.checkpoint() > 0;
    } else if (report instanceof WriterReport.Compacting compacting) {
      compactingSince = Comparators.min(compactingSince, compacting.since());
    } else if (report instanceof WriterReport.Failing rows) {
      failing.add(rows);
    } else if (report instanceof WriterReport.Dated dated) {
      date = dated.date();
      moved |= sealed.checkpoint() > 0;
    } else if (report instanceof WriterReport.Reached next) {
      reached = reached.then(next);
      moved = true;
    }
  }

  /**
   * A barrier passes; returns what its checkpoint keeps. If that is aborted, the next complete one
   * covers it.
   */
  State seal(Barrier barrier, Instant begunAt) {
    long checkpoint = barrier.checkpoint();
    failing.removeIf(report -> report.checkpoint() != checkpoint);
    if (!barrier.isWhole()) {
      takeFiles(table -> true);
    } else if (moved) {
      Map<TableName, Failure> paused = Failure.pausing(plan, failing);
      pending.add(
          new PendingCommit(
              checkpoint,
              UUID.randomUUID().toString(),
              sealed,
              reached,
              date,
              takeFiles(paused::containsKey),
              paused,
              sealed.opening() ? plan.reshaped() : Set.of(),
              plan.targets().stream().map(PendingCommit.Target::of).toList()));
      sealed = sealed.after(pending.getLast(), plan);
      moved = false;
    }
    reportedUpTo = Comparators.min(compactingSince, begunAt);
    compactingSince = Instant.MAX;
    return new State(plan.epoch(), sealed, reached, date, List.copyOf(files), List.copyOf(pending));
  }

  /** Those of tables that wait stay, so that such a table takes all it has missed in one step. */
  private List<WriterReport.Files> takeFiles(Predicate<TableName> waits) {
    List<WriterReport.Files> taken =
        files.stream().filter(report -> !waits.test(report.table())).toList();
    Map<TableName, List<WriterReport.Files>> held =
        files.stream()
            .filter(report -> waits.test(report.table()))
            .collect(Collectors.groupingBy(WriterReport.Files::table));
    files.clear();
    held.values().forEach(reports -> files.addAll(new FileUpdates(reports).condensed()));
    return taken;
  }

  /** A checkpoint is complete: commits all that was sealed up to it. */
  void complete(long checkpoint) {
    writer.requireOwnership();
    commitUpTo(checkpoint, false);
    if (!sealed.opening() && pending.stream().noneMatch(PendingCommit::first)) {
      maintenance.sweepIfDue(uncommitted());
    }
  }

  private void commitUpTo(long checkpoint, boolean restored) {
    while (!pending.isEmpty() && pending.getFirst().checkpoint() <= checkpoint) {
      PendingCommit next = pending.removeFirst();
      metrics.time(
          () -> {
            writer.commit(next, restored);
            maintenance.afterCommit(next.files());
          });
    }
  }

  private Maintenance.Uncommitted uncommitted() {
    List<String> reported =
        Stream.concat(files.stream(), pending.stream().flatMap(commit -> commit.files().stream()))
            .flatMap(WriterReport.Files::files)
            .map(ContentFile::location)
            .toList();
    return new Maintenance.Uncommitted(reportedUpTo.minus(FILE_TIME_PRECISION), reported);
  }
}
