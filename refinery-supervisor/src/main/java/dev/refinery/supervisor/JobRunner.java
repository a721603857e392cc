package dev.refinery.supervisor;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.Maintenance;
import dev.refinery.runtime.flow.Load;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Resume;
import dev.refinery.supervisor.flink.Cluster;
import dev.refinery.supervisor.flink.RunningJob;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.VersionViews;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One planned job, which may never need to start, and its commits. */
final class JobRunner {
  private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);

  private final String name;
  private final JobPlan plan;
  private final VersionViews views;
  private final RunListener listener;
  private final Lake lake;
  private final CommitLog log;
  private final LocalDate earliestDate;
  private @Nullable RunningJob job;
  private List<OperatorState> givenUp = List.of();
  private Set<String> paused = Set.of();

  JobRunner(String name, JobPlan plan, TableGraph graph, Lake lake, RunListener listener) {
    views = new VersionViews(lake, graph);
    earliestDate =
        graph.followsDate()
            ? LocalDate.ofInstant(plan.clock().instant(), ZoneOffset.UTC)
            : LocalDate.MIN;
    this.name = name;
    this.plan = plan;
    this.lake = lake;
    this.listener = listener;
    log = CommitLog.ensure(lake, plan.commits().log());
    views.announce(plan);
  }

  /**
   * Returns the newest commit if it is of this plan, whose views can then take effect. Where tables
   * follow the date, one of an earlier day than this runner's first is not.
   */
  Optional<Commit> pollAndReplaceViews() {
    Optional<Commit> last =
        (job == null ? log.last() : log.polled())
            .filter(
                commit ->
                    commit.epoch().equals(plan.resume().epoch())
                        && commit.fingerprint().equals(plan.commits().fingerprint()));
    if (last.isPresent()) {
      views.replace(last.get(), listener);
      announcePauses(last.get());
      discardGivenUp();
    }
    return last.filter(commit -> !commit.date().isBefore(earliestDate));
  }

  /** Once a revision has committed, nothing restores the checkpoint that it began from. */
  private void discardGivenUp() {
    for (OperatorState state : givenUp) {
      try {
        state.discardState();
      } catch (Exception e) {
        LOG.warn("The state of {} stays in the checkpoints' folder", state.getOperatorUid(), e);
      }
    }
    givenUp = List.of();
  }

  /** A run that ends tells of them in its summary instead. */
  private void announcePauses(Commit last) {
    if (plan.follow()) {
      Sets.difference(paused, last.pausesToShow().keySet())
          .forEach(table -> listener.notice(table + " has resumed."));
      Maps.filterKeys(last.pausesToShow(), table -> !paused.contains(table))
          .forEach((table, pause) -> listener.notice(pause.explain(table)));
      paused = last.pausesToShow().keySet();
    }
  }

  void start(Cluster cluster, Function<StreamExecutionEnvironment, StreamGraph> build)
      throws Exception {
    if (plan.resume() instanceof Resume.StartOver over) {
      LOG.info(
          "{} starts over in the epoch {}: {} {}",
          name,
          over.epoch(),
          over.reason(),
          over.subject());
      over.explanation()
          .ifPresent(reason -> listener.notice(name + " builds its tables again: " + reason + "."));
    }
    if (plan.resume() instanceof Resume.Revise revise) {
      LOG.info(
          "{} is revised in the epoch {}: {}. It keeps {}",
          name,
          revise.epoch(),
          revise.why().reason(),
          revise.kept());
      List<String> again =
          plan.parts().stream()
              .filter(part -> !plan.keeps(part.name()))
              .flatMap(part -> part.subject().stream())
              .toList();
      if (!again.isEmpty()) {
        listener.notice(
            "%s builds only %s: %s."
                .formatted(name, String.join(", ", again), revise.explanation()));
      }
    }
    if (plan.continued() != null) {
      listener.notice(name + " goes on building from where its last run had got.");
    }
    job =
        cluster.submit(
            name,
            plan,
            env -> {
              StreamGraph graph = build.apply(env);
              try {
                givenUp = plan.givenUp(graph);
              } catch (IOException | RuntimeException e) {
                LOG.warn("The checkpoint of {} cannot be listed", name, e);
              }
              return graph;
            });
  }

  /** Whether it has stored rows yet to read, which it does only as checkpoints are asked for. */
  boolean isLoading() {
    Map<String, Long> now = accumulators();
    return now.getOrDefault(Load.DONE, 0L) < now.getOrDefault(Load.ROWS, 0L);
  }

  /** Does the job's maintenance for it, when it is up to date and need not start. */
  void tidy() {
    // Only the checkpoint knows the files that wait for a paused table.
    boolean filesWait = log.last().filter(last -> !last.paused().isEmpty()).isPresent();
    new Maintenance(lake, plan.commits())
        .sweepIfDue(
            new Maintenance.Uncommitted(filesWait ? Instant.EPOCH : Instant.now(), List.of()));
  }

  /** Throws what ended the job. Where its state was the cause, the next start is without it. */
  void requireAlive() {
    try {
      requireNonNull(job).requireAlive();
    } catch (CompletionException failure) {
      throw Recovery.afterJobFailure(plan, failure);
    }
  }

  Map<String, Long> accumulators() {
    requireAlive();
    return requireNonNull(job).accumulators();
  }

  void commitSoon() {
    requireNonNull(job).commitSoon();
  }

  void commitNow() throws InterruptedException {
    if (job != null) {
      job.commitNow();
      log.refresh();
      if (views.areDue()) {
        // It may be the plan's first commit, and nobody will look again.
        pollAndReplaceViews();
      }
    }
  }

  void stop() {
    if (job != null) {
      job.stop();
      job = null;
    }
  }
}
