package dev.refinery.cli.flink;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.Views;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.Project;
import dev.refinery.sql.BatchSql;
import dev.refinery.sql.Feed;
import dev.refinery.sql.Input;
import dev.refinery.sql.UserFunctions;
import dev.refinery.sql.View;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Batch SQL over stored tables. */
public final class BatchJobs {
  private BatchJobs() {}

  /** Each table under its own name; a bare name is in the project's namespace. */
  public static BatchSql sql(
      StreamExecutionEnvironment env,
      Project project,
      UserFunctions functions,
      List<TableVersion> tables) {
    return sql(env, project, functions, Maps.uniqueIndex(tables, TableVersion::name));
  }

  /** Lets queries read the tables' versions, as they were stated for these snapshots. */
  public static void offerVersions(BatchSql sql, Lake lake, Collection<TableVersion> tables) {
    for (Views.Stated view : lake.views().of(tables)) {
      sql.offer(new View(view.name().namespace(), view.name().name(), view.table(), view.sql()));
    }
  }

  /** Each table under the name that it is mapped from. */
  public static BatchSql sql(
      StreamExecutionEnvironment env,
      Project project,
      UserFunctions functions,
      Map<TableName, TableVersion> tables) {
    List<Input> inputs = new ArrayList<>();
    tables.forEach(
        (name, table) -> inputs.add(Input.of(name.namespace(), name.name(), table.columns())));
    return new BatchSql(
        env,
        project.name(),
        functions,
        inputs,
        (namespace, table, columns) -> {
          TableVersion stored = requireNonNull(tables.get(new TableName(namespace, table)));
          return new Feed.Rows(stored.scan(env, columns), stored.columns());
        });
  }
}
