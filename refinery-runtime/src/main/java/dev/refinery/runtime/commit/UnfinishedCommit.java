package dev.refinery.runtime.commit;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Resume;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A commit that a job had in its newest checkpoint when it was killed. If the next job has another
 * plan, it cannot finish that, and only a checkpoint whose commits are all made can be revised.
 */
public final class UnfinishedCommit {
  private static final Logger LOG = LoggerFactory.getLogger(UnfinishedCommit.class);

  private UnfinishedCommit() {}

  /**
   * Finishes it unless the plan's job would, and then throws, as the plan is of the tables before
   * that.
   */
  public static void finishBefore(JobPlan plan, Lake lake) {
    if (!(plan.resume() instanceof Resume.FromCheckpoint)) {
      plan.checkpoints()
          .committed()
          .flatMap(
              epoch ->
                  plan.checkpoints()
                      .ofCommitter(epoch, CommitQueue.State.NAME, CommitQueue.State.TYPE))
          .ifPresent(state -> finish(state, plan, lake));
    }
  }

  static void finish(CommitQueue.State state, JobPlan plan, Lake lake) {
    CommitPlan next = plan.commits();
    CommitLog log = CommitLog.ensure(lake, next.log());
    Commit last = log.last().orElseThrow();
    int done =
        Iterables.indexOf(
            state.pending(), commit -> log.lastBatch().equals(Optional.of(commit.batch())));
    List<PendingCommit> left = state.pending().subList(done + 1, state.pending().size());
    if (left.isEmpty()
        || !state.epoch().equals(last.epoch())
        || left.stream().anyMatch(UnfinishedCommit::needsLayouts)) {
      return;
    }
    try {
      CommitPlan earlier =
          new CommitPlan(
              next.lake(),
              next.log(),
              next.owner(),
              last.epoch(),
              last.fingerprint(),
              left.get(0).targets().stream().map(target -> asStored(target, lake)).toList(),
              next.archived(),
              next.readers(),
              next.housekeeping(),
              Map.of(),
              null,
              Map.of());
      JobMetrics.Subject unwatched =
          new JobMetrics.Subject(
              unused -> committed -> committed, Duration.ZERO, next.log(), next.log());
      new CommitQueue(
              lake,
              earlier,
              state,
              new JobMetrics(new UnregisteredMetricsGroup(), unwatched, lake, earlier),
              InstantSource.system(),
              Runnable::run)
          .recover();
    } catch (PlanOutdated | NoSuchTableException unfit) {
      LOG.info("The last commit of {} cannot be finished", next.log(), unfit);
      // Some of its tables may have it by now, which the plan does not know.
      plan.checkpoints().discard(Epochs.lineOf(last.epoch())::equals);
      throw new PlanOutdated(PlanOutdated.Cause.COMMIT_UNFINISHED);
    }
    throw new PlanOutdated(PlanOutdated.Cause.COMMIT_FINISHED);
  }

  private static boolean needsLayouts(PendingCommit commit) {
    return commit.first()
        || commit.targets().stream()
            .map(PendingCommit.Target::name)
            .anyMatch(table -> commit.changes(table) && commit.isFirstFor(table));
  }

  private static TargetTable asStored(PendingCommit.Target target, Lake lake) {
    Table table = lake.load(target.name());
    return new TargetTable(
        target.name(),
        Layout.unpartitioned(FlinkSchemaUtil.convert(table.schema())),
        table,
        target.kind(),
        false,
        null,
        target.ancestry(),
        null);
  }
}
