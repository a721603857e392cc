package dev.refinery.batch.verify;

import dev.refinery.batch.BatchEvaluator;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One batch job. Each table is worked out in it once, however many comparisons use it. */
final class BatchJob {
  private final StreamExecutionEnvironment env;
  private final Map<CheckedJob, BatchEvaluator> evaluators = new HashMap<>();

  BatchJob(Workspace workspace, UserFunctions functions) {
    env = FlinkSettings.batchEnvironment(workspace, functions);
  }

  StreamExecutionEnvironment env() {
    return env;
  }

  BatchEvaluator evaluator(CheckedJob job) {
    return evaluators.computeIfAbsent(job, unused -> job.evaluator(env));
  }
}
