package dev.refinery.supervisor;

import dev.refinery.lake.Commit;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.supervisor.control.ControlEndpoint;
import dev.refinery.supervisor.control.ControlRequest;
import dev.refinery.supervisor.retry.Backoff;
import dev.refinery.supervisor.retry.RetryState;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.StopSignal;
import java.util.Optional;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what a failure does to a job's state and, for phase 1, whether and how it is tried again.
 */
final class Recovery {
  static final int SAME_REPLANS_MAX = 3;

  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  private final Services services;
  private final ControlEndpoint control;
  private final RunListener listener;
  private final StopSignal stop;
  private final boolean follow;
  private final Backoff backoff = new Backoff();
  private RetryState retries;
  private long lastCommit;

  Recovery(
      Services services,
      ControlEndpoint control,
      RunListener listener,
      StopSignal stop,
      boolean follow,
      long lastCommit) {
    this.services = services;
    this.control = control;
    this.listener = listener;
    this.stop = stop;
    this.follow = follow;
    this.lastCommit = lastCommit;
    retries = control.read(RetryState.KIND).orElse(RetryState.NONE);
  }

  /**
   * Discards the checkpoints of a job that has failed, if its state was the cause. Returns the
   * failure to go on with.
   */
  static RuntimeException afterJobFailure(JobPlan plan, RuntimeException failure) {
    RuntimeException result = failure;
    if (plan.checkpoint().isPresent() && Failures.isRestoreFailure(failure)) {
      result = new PlanOutdated(PlanOutdated.Cause.CHECKPOINT_UNREADABLE);
      result.addSuppressed(failure);
    }
    Failures.find(result, PlanOutdated.class).ifPresent(outdated -> remedy(plan, outdated.why()));
    return result;
  }

  private static void remedy(JobPlan plan, PlanOutdated.Cause cause) {
    LOG.info("The plan for {} is outdated: {}, so {}", plan.commits().log(), cause, cause.remedy());
    switch (cause.remedy()) {
      case KEEP_CHECKPOINTS -> {}
      case DISCARD_CHECKPOINTS -> plan.discardCheckpoints();
    }
  }

  /**
   * Whether a plan has failed twice in one way. The next relies on less of what is stored: it reads
   * the raw layer for the columns, and writes every row again.
   */
  boolean doubtsStored() {
    return retries.timesAt(lastCommit) > 1;
  }

  void movedTo(Commit commit) {
    lastCommit = commit.id();
  }

  /** An attempt has caught up. */
  void reached(Commit commit) {
    movedTo(commit);
    backoff.reset();
  }

  /** Whether another plan may get past the failure at once. */
  boolean mends(RuntimeException failure) {
    Optional<String> outdated = outdated(failure);
    if (outdated.isPresent()) {
      remember(retries.afterOutdated(outdated.get(), lastCommit));
      if (retries.times() > SAME_REPLANS_MAX) {
        return false;
      }
      listener.notice("Planning again: " + outdated.get() + ".");
      return true;
    }
    return false;
  }

  /**
   * Waits until the next attempt is due, or throws if there is to be none. Nobody would start a
   * deployed job again, and new records or a request may mend it, so it is always tried again.
   *
   * @param request the one that the failed attempt had taken up
   */
  void sitOut(RuntimeException failure, Optional<ControlRequest> request)
      throws InterruptedException {
    RuntimeException cause =
        outdated(failure)
            .<RuntimeException>map(
                reason ->
                    RefineryException.failed(
                        "The job cannot get past this: %s at commit %d."
                            .formatted(reason, lastCommit),
                        failure))
            .orElse(failure);
    if (control.isTakenOver()) {
      throw new SuppressRestartsException(cause);
    }
    if (!services.deployed() && !(follow && Failures.mayPass(cause))) {
      throw cause;
    }
    control.fail(Supervisor.PHASE_ONE + ": ", cause, request);
    listener.on(backoff.failed(Supervisor.PHASE_ONE, cause));
    while (!backoff.isOver()
        && !stop.isRequested()
        && !services.cluster().isSpent()
        && control.request().isEmpty()) {
      Thread.sleep(Supervisor.POLL_MILLIS);
    }
  }

  private static Optional<String> outdated(RuntimeException failure) {
    return Failures.find(failure, PlanOutdated.class).map(Throwable::getMessage);
  }

  private void remember(RetryState now) {
    if (!now.equals(retries)) {
      retries = now;
      control.post(RetryState.KIND, now);
    }
  }
}
