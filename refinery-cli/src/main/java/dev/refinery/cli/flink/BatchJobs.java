package dev.refinery.cli.flink;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.Project;
import dev.refinery.sql.BatchSql;
import dev.refinery.sql.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Batch SQL over stored tables. */
public final class BatchJobs {
  private BatchJobs() {}

  /** Each table under its own name; a bare name is in the project's namespace. */
  public static BatchSql sql(
      StreamExecutionEnvironment env, Project project, List<TableVersion> tables) {
    return sql(env, project, Maps.uniqueIndex(tables, TableVersion::name));
  }

  /** Each table under the name that it is mapped from. */
  public static BatchSql sql(
      StreamExecutionEnvironment env, Project project, Map<TableName, TableVersion> tables) {
    List<Input> inputs = new ArrayList<>();
    tables.forEach(
        (name, table) -> inputs.add(Input.of(name.namespace(), name.name(), table.columns())));
    return new BatchSql(
        env,
        project.name(),
        inputs,
        (namespace, table, columns) ->
            requireNonNull(tables.get(new TableName(namespace, table))).scan(env, columns));
  }
}
