package dev.refinery.batch.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.session.Feed;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Batch SQL over stored tables. */
public final class StoredSql {
  private StoredSql() {}

  /** Each table under its own name; a bare name is in the project's namespace. */
  public static BatchSql over(
      StreamExecutionEnvironment env,
      String project,
      UserFunctions functions,
      List<TableSnapshot> tables,
      LocalDate date) {
    return over(env, project, functions, Maps.uniqueIndex(tables, TableSnapshot::name), date);
  }

  /** Each table under the name that it is mapped from. */
  public static BatchSql over(
      StreamExecutionEnvironment env,
      String project,
      UserFunctions functions,
      Map<TableName, TableSnapshot> tables,
      LocalDate date) {
    List<Input> inputs = new ArrayList<>();
    tables.forEach(
        (name, table) -> inputs.add(Input.of(name.namespace(), name.name(), table.columns())));
    return new BatchSql(
        env,
        project,
        functions,
        inputs,
        (namespace, table, columns) -> {
          TableSnapshot stored = requireNonNull(tables.get(new TableName(namespace, table)));
          return new Feed.Rows(stored.scan(env, columns), stored.columns());
        },
        date);
  }
}
