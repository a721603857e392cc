package dev.refinery.batch.verify;

import dev.refinery.batch.source.BatchSource;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.batch.sql.StoredSql;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Project;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The batch twins of one job. Each is built once, however many comparisons use it. */
final class BatchJob {
  private final Project project;
  private final UserFunctions functions;
  private final StreamExecutionEnvironment env;
  private final Map<String, BatchSource> sources = new HashMap<>();
  private final IdentityHashMap<Map<TableName, TableSnapshot>, BatchSql> sessions =
      new IdentityHashMap<>();

  BatchJob(Workspace workspace, UserFunctions functions) {
    this.functions = functions;
    project = workspace.project();
    env = FlinkSettings.batchEnvironment(workspace, functions);
  }

  StreamExecutionEnvironment env() {
    return env;
  }

  BatchSource source(SourcePlan source, Function<TableName, TableSnapshot> stored) {
    return sources.computeIfAbsent(
        source.name(), name -> new BatchSource(env, project.name(), source, stored));
  }

  /** The twins of derived tables, and of their rejects and orphans. */
  BatchSql over(Map<TableName, TableSnapshot> inputs) {
    return sessions.computeIfAbsent(
        inputs, unused -> StoredSql.over(env, project, functions, inputs));
  }
}
