package dev.refinery.cli.flink;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import dev.refinery.lake.commit.Committer;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.accumulators.AccumulatorHelper;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;

/** A job that has been submitted. */
public final class RunningJob {
  private static final Duration LAST_COMMIT_LIMIT = Duration.ofSeconds(30);
  private static final long POLL_MILLIS = 50;

  private final MiniCluster cluster;
  private final JobID id;
  private final CompletableFuture<JobResult> result;
  private final Supplier<Map<String, Long>> accumulators =
      Suppliers.memoizeWithExpiration(this::readAccumulators, Duration.ofMillis(150));
  private CompletableFuture<String> checkpoint = CompletableFuture.completedFuture("");

  RunningJob(MiniCluster cluster, JobID id) {
    this.cluster = cluster;
    this.id = id;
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
              .orElseGet(() -> new IllegalStateException("The job was cancelled")));
    }
  }

  /** Reading them copies the job's whole graph, and they change only with each heartbeat. */
  public Map<String, Long> accumulators() {
    return accumulators.get();
  }

  private Map<String, Long> readAccumulators() {
    Map<String, Long> values = new HashMap<>();
    try {
      AccumulatorHelper.deserializeAndUnwrapAccumulators(
              cluster.getExecutionGraph(id).join().getAccumulatorsSerialized(),
              getClass().getClassLoader())
          .forEach((name, value) -> values.put(name, (Long) value));
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
    return values;
  }

  /** Asks for a commit ahead of the interval, unless the last one asked for is still under way. */
  public void commitSoon() {
    if (checkpoint.isDone()
        && (checkpoint.isCompletedExceptionally() || isSettled(checkpoint.join()))) {
      checkpoint = cluster.triggerCheckpoint(id);
    }
  }

  /** Commits what has been read, if that is quick, so that the next run need not read it again. */
  public void commitNow() throws InterruptedException {
    CompletableFuture<String> last = cluster.triggerCheckpoint(id);
    Stopwatch waited = Stopwatch.createStarted();
    while (!result.isDone()
        && !last.isCompletedExceptionally()
        && !(last.isDone() && isSettled(last.join()))
        && waited.elapsed().compareTo(LAST_COMMIT_LIMIT) < 0) {
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** Cancels the job and waits until it is gone. Its last checkpoint stays. */
  public void stop() {
    if (!result.isDone()) {
      // Cancelling fails when the job has just ended by itself, which serves as well.
      cluster.cancelJob(id).exceptionally(failure -> null).join();
    }
    result.join();
  }

  /** A checkpoint's path ends with its id. */
  private boolean isSettled(String path) {
    return path.isEmpty()
        || accumulators().getOrDefault(Committer.SETTLED, 0L)
            >= Long.parseLong(path.substring(path.lastIndexOf('-') + 1));
  }
}
