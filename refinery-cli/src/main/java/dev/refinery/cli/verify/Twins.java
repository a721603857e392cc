package dev.refinery.cli.verify;

import dev.refinery.cli.Workspace;
import dev.refinery.cli.flink.FlinkSettings;
import dev.refinery.cli.flink.StoredSql;
import dev.refinery.job.batch.SourceTwin;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.Project;
import dev.refinery.sql.BatchSql;
import dev.refinery.sql.UserFunctions;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The batch twins of one job. Each is built once, however many comparisons use it. */
final class Twins {
  private final Project project;
  private final UserFunctions functions;
  private final StreamExecutionEnvironment env;
  private final Map<String, SourceTwin> sources = new HashMap<>();
  private final IdentityHashMap<Map<TableName, TableVersion>, BatchSql> sessions =
      new IdentityHashMap<>();

  Twins(Workspace workspace, UserFunctions functions) {
    this.functions = functions;
    project = workspace.project();
    env = FlinkSettings.batchEnvironment(workspace, functions);
  }

  StreamExecutionEnvironment env() {
    return env;
  }

  SourceTwin source(SourcePlan source, Function<TableName, TableVersion> stored) {
    return sources.computeIfAbsent(
        source.name(), name -> new SourceTwin(env, project.name(), source, stored));
  }

  /** The twins of derived tables, and of their rejects and orphans. */
  BatchSql over(Map<TableName, TableVersion> inputs) {
    return sessions.computeIfAbsent(
        inputs, unused -> StoredSql.over(env, project, functions, inputs));
  }
}
