package dev.refinery.runtime.commit;

import static dev.refinery.runtime.commit.CommitOracle.LOG;
import static dev.refinery.runtime.commit.CommitOracle.RAW;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.model.Housekeeping;
import dev.refinery.runtime.commit.SimulatedCheckpoints.Checkpoint;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.job.Reviser;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/**
 * One process. It calls the product's protocol in the order in which the supervisor and Flink do,
 * until it has caught up, crashes or loses the log.
 */
final class SimulatedRun {
  private static final TableName COMMITS = SimulatedWriters.name(LOG);

  /** It stands still, so that no sweep depends on the machine's speed. */
  private static final InstantSource CLOCK = InstantSource.fixed(Instant.EPOCH);

  private static final JobMetrics.Subject UNWATCHED =
      new JobMetrics.Subject(lake -> committed -> committed, Duration.ZERO, COMMITS, COMMITS);

  private final Simulation world;
  private final Lake lake;
  private final String owner;
  private final String definition;

  /** The job's newest complete checkpoint, and the id that it gave out last. */
  private @Nullable Path newest;

  private long checkpoint;

  SimulatedRun(Simulation world, Lake lake, String owner, String definition) {
    this.world = world;
    this.lake = lake;
    this.owner = owner;
    this.definition = definition;
  }

  void run() {
    CommitLog.ensure(lake, COMMITS).claim(owner);
    boolean caughtUp = false;
    while (!caughtUp) {
      JobPlan plan = plan();
      try {
        finishLastCommit(plan);
        plan.discardOtherEpochs();
        supervise(plan);
        caughtUp = true;
      } catch (PlanOutdated outdated) {
        world.note("plans again: " + outdated.getMessage());
        if (outdated.why().remedy() == PlanOutdated.Remedy.DISCARD_CHECKPOINTS) {
          plan.discardCheckpoints();
        }
      }
    }
  }

  private JobPlan plan() {
    CommitLog.ensure(lake, COMMITS).requireOwner(owner);
    Offsets archived =
        lake.find(SimulatedWriters.name(RAW))
            .flatMap(Stamp::newest)
            .map(Stamp::offsets)
            .orElse(Offsets.NONE);
    JobSite site =
        new JobSite(
            lake,
            owner,
            world.checkpoints().root(),
            1,
            true,
            Housekeeping.DEFAULT,
            InstantSource.system());
    JobPlan plan =
        JobPlan.of(
            site,
            COMMITS,
            SimulatedWriters.targets(lake),
            SimulatedWriters.parts(definition),
            archived,
            List.of());
    plan = Reviser.revise(lake, plan, Set.of(), part -> false);
    return plan.reconciling(lake, Map.of(), "");
  }

  private void finishLastCommit(JobPlan plan) {
    try {
      plan.checkpoints()
          .committed()
          .filter(epoch -> !(plan.resume() instanceof Resume.FromCheckpoint))
          .flatMap(epoch -> world.checkpoints().read(Path.of(plan.checkpoints().newestOf(epoch))))
          .ifPresent(last -> UnfinishedCommit.finish(last.committer(), plan, lake));
    } catch (CommitFailedException | CommitStateUnknownException | Simulation.Unanswered e) {
      // The supervisor tries again, from the start.
      throw new PlanOutdated(PlanOutdated.Cause.COMMIT_FINISHED);
    }
  }

  /** Flink starts a failed job again from its own newest checkpoint, with no look at the tables. */
  private void supervise(JobPlan plan) {
    newest = plan.resume() instanceof Resume.Restores from ? Path.of(from.checkpoint()) : null;
    checkpoint = 0;
    world.note(
        plan.resume() instanceof Resume.StartOver over
            ? "starts over: " + over.reason()
            : (plan.resume() instanceof Resume.Revise ? "revises " : "resumes from ")
                + newest.getFileName());
    while (true) {
      try {
        runJob(plan);
        return;
      } catch (CommitFailedException | CommitStateUnknownException | Simulation.Unanswered e) {
        world.note("restarts its job");
      }
    }
  }

  private void runJob(JobPlan plan) {
    Checkpoint restored =
        newest == null
            ? new Checkpoint(
                0, SimulatedWriters.State.EMPTY, CommitQueue.State.initial(plan.commits()))
            : world
                .checkpoints()
                .read(newest)
                .orElseThrow(() -> new PlanOutdated(PlanOutdated.Cause.CHECKPOINT_UNREADABLE));
    checkpoint = Math.max(checkpoint, restored.id());
    JobMetrics metrics =
        new JobMetrics(new UnregisteredMetricsGroup(), UNWATCHED, lake, plan.commits());
    CommitQueue queue =
        new CommitQueue(
            lake,
            plan.commits(),
            restored.committer().takenOverBy(plan.commits()),
            metrics,
            CLOCK,
            Runnable::run);
    queue.recover();
    SimulatedWriters writers =
        new SimulatedWriters(plan, restored.writers(), world.input(), world.stored());
    boolean caughtUp = false;
    while (!caughtUp) {
      checkpoint++;
      world.produceBeyond(writers.offset());
      writers.read(world.draw(3), checkpoint, queue::add);
      if (world.draw(8) == 0) {
        writers.compact(checkpoint, queue::add);
      }
      if (store(
              plan,
              new Checkpoint(
                  checkpoint,
                  writers.state(),
                  queue.seal(new Barrier(checkpoint, Progress.WHOLE), CLOCK.instant())))
          && !world.strikes(Fault.NOTIFICATION_LOST)) {
        queue.complete(checkpoint);
        caughtUp = world.endsAt(writers.offset());
      }
    }
  }

  /** Returns whether the checkpoint is complete. */
  private boolean store(JobPlan plan, Checkpoint sealed) {
    world.step(
        "takes checkpoint %d at offset %d".formatted(sealed.id(), sealed.writers().offset()));
    Path folder =
        Path.of(
            plan.settings().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY), "chk-" + sealed.id());
    if (world.strikes(Fault.CHECKPOINT_ABORTED) || !world.checkpoints().write(folder, sealed)) {
      return false;
    }
    if (newest != null) {
      world.checkpoints().delete(newest);
    }
    newest = folder;
    return true;
  }
}
