package dev.refinery.batch.query;

import dev.refinery.batch.sql.BatchSql;
import dev.refinery.batch.sql.StoredSql;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.view.Views;
import dev.refinery.model.Consumer;
import dev.refinery.model.Project;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The snapshots that a query reads.
 *
 * @param withheld for each table that it cannot read, the reason
 */
public record StoredTables(List<TableSnapshot> tables, Map<TableName, String> withheld) {

  /** Each table as the last commit of its job left it. */
  public static StoredTables last(Project project, Lake lake) {
    Map<TableName, Optional<Commit>> last = new HashMap<>();
    List<TableSnapshot> tables = new ArrayList<>();
    logs(project, lake)
        .forEach(
            (table, log) ->
                tables.add(
                    TableSnapshot.asOf(
                        lake,
                        table,
                        last.computeIfAbsent(log, unused -> CommitLog.last(lake, log)))));
    return new StoredTables(tables, Map.of());
  }

  /** The tables in the project's namespaces, each with the log of the job that writes it. */
  static Map<TableName, TableName> logs(Project project, Lake lake) {
    String name = project.name();
    Map<TableName, TableName> logs = new LinkedHashMap<>();
    for (String namespace :
        List.of(name, TableName.rawNamespace(name), TableName.auditNamespace(name))) {
      lake.list(namespace).forEach(table -> logs.put(table, TableName.commits(name)));
    }
    for (Consumer consumer : project.consumers()) {
      TableName log = TableName.commits(name, consumer.name());
      lake.list(TableName.consumerNamespace(name, consumer.name()))
          .forEach(table -> logs.put(table, log));
      logs.replace(TableName.rejects(name, consumer.name()), log);
      logs.replace(TableName.orphans(name, consumer.name()), log);
    }
    return logs;
  }

  /** SQL over these tables. */
  public BatchSql sql(StreamExecutionEnvironment env, Project project, UserFunctions functions) {
    BatchSql sql = StoredSql.over(env, project.name(), functions, tables);
    withheld.forEach((table, reason) -> sql.withhold(table.namespace(), table.name(), reason));
    return sql;
  }

  /** Lets that SQL read the tables' versions, as they were stated for these snapshots. */
  public void offerVersions(BatchSql sql, Lake lake) {
    for (Views.Stated view : new Views(lake).of(tables)) {
      sql.offer(new View(view.name().namespace(), view.name().name(), view.table(), view.sql()));
    }
  }
}
