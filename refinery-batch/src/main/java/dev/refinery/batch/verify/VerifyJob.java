package dev.refinery.batch.verify;

import dev.refinery.batch.source.BatchSource;
import dev.refinery.model.ProgressListener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;

/** The one batch job that takes every checksum. */
final class VerifyJob {
  private static final long REPORT_MILLIS = 1000;

  private VerifyJob() {}

  /**
   * Runs the job, and returns its accumulators.
   *
   * @param whole how many raw records it is expected to read, plus the rows that it works out
   */
  static Map<String, Object> run(
      BatchJob batchJob, List<Comparison> comparisons, long whole, ProgressListener listener)
      throws Exception {
    comparisons.forEach(comparison -> comparison.addChecksums(batchJob));

    // Accumulators travel with heartbeats.
    batchJob
        .env()
        .configure(Configuration.fromMap(Map.of("heartbeat.interval", REPORT_MILLIS + " ms")));
    JobClient job = batchJob.env().executeAsync("Verify");
    CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
    while (result.copy().completeOnTimeout(null, REPORT_MILLIS, TimeUnit.MILLISECONDS).get()
        == null) {
      // The job's cluster ends with it, and a request in that moment fails or is never answered.
      Map<String, Object> counts =
          CompletableFuture.completedFuture(job)
              .thenCompose(JobClient::getAccumulators)
              .exceptionally(ended -> Map.of())
              .completeOnTimeout(Map.of(), REPORT_MILLIS, TimeUnit.MILLISECONDS)
              .get();
      long done =
          BatchSource.recordsRead(counts)
              + comparisons.stream().mapToLong(it -> it.expectedRowCount(counts)).sum();
      if (done > 0) {
        listener.progress("Verifying", done, ProgressListener.share(done, whole));
      }
    }
    return result.get().getAllAccumulatorResults();
  }
}
