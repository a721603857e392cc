package dev.refinery.supervisor.flink;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.commit.Committer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.runtime.jobmaster.JobResult;

/** A job that has been submitted. */
public final class RunningJob {
  private static final Duration LAST_COMMIT_LIMIT = Duration.ofSeconds(30);
  private static final Duration END_REQUEST_INTERVAL = Duration.ofSeconds(2);
  private static final long POLL_MILLIS = 50;

  private final ClusterClient<?> cluster;
  private final JobID id;
  private final BooleanSupplier requestEnd;
  private final Runnable stopped;
  private final CompletableFuture<JobResult> result;
  private final Supplier<Map<String, Long>> accumulators =
      Suppliers.memoizeWithExpiration(this::readAccumulators, Duration.ofMillis(150));
  private CompletableFuture<Long> checkpoint = CompletableFuture.completedFuture(0L);

  /** A job that is stopped by cancelling it. */
  public RunningJob(ClusterClient<?> cluster, JobID id) {
    this(
        cluster,
        id,
        () -> {
          // Cancelling fails when the job has just ended by itself, which serves as well.
          cluster.cancel(id).exceptionally(failure -> null).join();
          return true;
        },
        () -> {});
  }

  /** {@code requestEnd} is called until the job ends, or until it returns false to leave it. */
  public RunningJob(
      ClusterClient<?> cluster, JobID id, BooleanSupplier requestEnd, Runnable stopped) {
    this.stopped = stopped;
    this.cluster = cluster;
    this.id = id;
    this.requestEnd = requestEnd;
    result = cluster.requestJobResult(id);
  }

  /** Throws what ended the job, if it has ended. */
  public void requireAlive() {
    if (result.isDone()) {
      throw new CompletionException(
          result
              .join()
              .getSerializedThrowable()
              .<Throwable>map(failure -> failure)
              .orElseGet(() -> RefineryException.unavailable("The job was cancelled.", null)));
    }
  }

  /** Reading them copies the job's whole graph, and they change only with each heartbeat. */
  public Map<String, Long> accumulators() {
    return accumulators.get();
  }

  private Map<String, Long> readAccumulators() {
    return Maps.transformValues(
        cluster.getAccumulators(id, getClass().getClassLoader()).join(), Long.class::cast);
  }

  /** Asks for a commit ahead of the interval, unless the last one asked for is still under way. */
  public void commitSoon() {
    if (isOver(checkpoint)) {
      checkpoint = cluster.triggerCheckpoint(id, CheckpointType.CONFIGURED);
    }
  }

  /** Commits what has been read, if that is quick, so that the next run need not read it again. */
  public void commitNow() throws InterruptedException {
    CompletableFuture<Long> last = cluster.triggerCheckpoint(id, CheckpointType.CONFIGURED);
    Stopwatch waited = Stopwatch.createStarted();
    while (!result.isDone() && !isOver(last) && waited.elapsed().compareTo(LAST_COMMIT_LIMIT) < 0) {
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** Ends the job and waits until it is gone. Its last checkpoint stays. */
  public void stop() {
    // A result that could not be fetched says nothing of the job.
    CompletableFuture<JobResult> end =
        result.isCompletedExceptionally() ? cluster.requestJobResult(id) : result;
    while (!end.isDone() && requestEnd.getAsBoolean()) {
      end.copy()
          .completeOnTimeout(null, END_REQUEST_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)
          .exceptionally(failure -> null)
          .join();
    }
    stopped.run();
  }

  private boolean isOver(CompletableFuture<Long> triggered) {
    return triggered.isCompletedExceptionally()
        || (triggered.isDone()
            && (triggered.join() == 0
                || accumulators().getOrDefault(Committer.SETTLED, 0L) >= triggered.join()));
  }
}
