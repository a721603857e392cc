package dev.refinery.supervisor;

import com.google.common.base.Stopwatch;
import dev.refinery.consumers.ConsumerJob;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.consumers.FormerDestinations;
import dev.refinery.lake.Commit;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.log.SchemaChanges;
import dev.refinery.runtime.commit.UnfinishedCommit;
import dev.refinery.runtime.follow.CommitReader;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.supervisor.control.ControlEndpoint;
import dev.refinery.supervisor.control.ControlRequest;
import dev.refinery.supervisor.destination.DestinationWorkers;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.retry.Backoff;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.RunListener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one consumer going. Its failures touch neither phase 1 nor the other consumers. */
final class ConsumerRunner {

  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);

  private final Stopwatch sinceLook = Stopwatch.createStarted();
  private final ConsumerPlan plan;
  private final JobSite site;
  private final Cluster cluster;
  private final ControlEndpoint control;
  private final DestinationWorkers workers;
  private final RunListener listener;
  private final boolean follow;
  private final Backoff backoff = new Backoff();
  private @Nullable Attempt attempt;
  private boolean caughtUp;
  private int replans;

  /** The one that was waiting when the present attempt began. */
  private Optional<ControlRequest> request = Optional.empty();

  private Optional<String> problem = Optional.empty();

  private record Attempt(ConsumerJob job, JobRunner runner, Commit upstream) {
    Optional<Commit> reflecting() {
      return runner
          .pollAndReplaceViews()
          .filter(own -> job.reflects(own, upstream) || job.restsAt(own));
    }
  }

  ConsumerRunner(
      ConsumerPlan plan,
      JobSite site,
      Cluster cluster,
      ControlEndpoint control,
      DestinationWorkers workers,
      RunListener listener) {
    this.plan = plan;
    this.site = site;
    this.cluster = cluster;
    this.control = control;
    this.workers = workers;
    this.listener = listener;
    follow = site.follow();
  }

  String name() {
    return plan.name();
  }

  boolean hasStarted() {
    return attempt != null;
  }

  boolean runs(ConsumerPlan other) {
    return plan.fingerprints().equals(other.fingerprints());
  }

  /** Why its last attempt failed, unless it has recovered since. */
  Optional<String> problem() {
    return problem;
  }

  /**
   * Takes one step toward the commit that was the newest when its job started. Returns whether it
   * is there, or has given up.
   */
  boolean step(Commit upstream) {
    if (!backoff.isOver()) {
      return false;
    }
    try {
      return advance(upstream);
    } catch (Exception failure) {
      listener.failure("Consumer " + name() + " stopped", failure);
      stop();
      if (Failures.find(failure, PlanOutdated.class).isPresent()
          && ++replans <= Recovery.SAME_REPLANS_MAX) {
        return false;
      }
      problem = Optional.of("Consumer " + name() + ": " + Failures.message(failure));
      if (follow) {
        listener.on(backoff.failed("Consumer " + name(), failure));
      }
      control.fail("Consumer " + name() + ": ", failure, request);
      return true;
    }
  }

  private boolean advance(Commit upstream) throws Exception {
    Optional<String> paused = plan.pausedAt(upstream);
    if (paused.isPresent()) {
      if (attempt != null) {
        attempt.runner().requireAlive();
      }
      control.attendWithoutJob(List.of(paused.get()));
      return true;
    }
    if (attempt == null) {
      request = control.request();
      listSchemaChanges();
      new FormerDestinations(plan.project(), site.lake(), name()).note();
      ConsumerJob prepared = ConsumerJob.prepare(plan, site);
      UnfinishedCommit.finishBefore(prepared.job(), site.lake());
      // As in phase 1, a job that has failed twice writes every row again.
      ConsumerJob job = replans > 1 ? prepared : prepared.reconciling(site.lake());
      attempt =
          new Attempt(
              job,
              new JobRunner("Consumer " + name(), job.job(), plan.graph(), site.lake(), listener),
              upstream);
      caughtUp = false;
      if (follow) {
        deliver(job);
      }
      if (follow || attempt.reflecting().isEmpty()) {
        attempt.runner().start(cluster, env -> job.build(env, site.lake()));
      } else {
        attempt.runner().tidy();
      }
    }
    JobRunner runner = attempt.runner();
    if (caughtUp) {
      runner.requireAlive();
      if (control.isOpen() || sinceLook.elapsed().compareTo(LOOK_INTERVAL) >= 0) {
        sinceLook.reset().start();
        runner.pollAndReplaceViews().ifPresent(last -> control.attend(last, List.of(), workers));
      }
      return true;
    }
    if (attempt.reflecting().isEmpty()) {
      if (runner.isLoading()
          || runner.accumulators().getOrDefault(CommitReader.REACHED, 0L)
              >= attempt.upstream().id()) {
        runner.commitSoon();
      }
      return false;
    }
    if (!follow) {
      runner.stop();
      deliver(attempt.job());
    }
    listSchemaChanges();

    caughtUp = true;
    replans = 0;
    problem = Optional.empty();
    backoff.reset();
    return true;
  }

  private void deliver(ConsumerJob job) {
    String epoch = job.job().resume().epoch();
    workers.serve(plan.delivery(), plan.log(), epoch, site);
    workers.serve(plan.publication(), plan.log(), epoch, site);
  }

  private void listSchemaChanges() {
    new SchemaChanges(site.lake(), plan.project().name())
        .update(plan.graph().derived().stream().map(TableNode::name).toList());
  }

  void commitNow() throws InterruptedException {
    if (attempt != null) {
      try {
        attempt.runner().commitNow();
        // It may have recovered since its last step, and there will be no other.
        if (attempt.reflecting().isPresent()) {
          problem = Optional.empty();
        }
      } catch (RuntimeException failure) {
        listener.failure("Consumer " + name() + " made no last commit", failure);
      }
    }
  }

  void stop() {
    if (attempt != null) {
      attempt.runner().stop();
      attempt = null;
    }
  }
}
