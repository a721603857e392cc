package dev.refinery.batch.query;

import com.google.common.collect.Lists;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.batch.sql.StoredSql;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Pause;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.Pauses;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.view.Views;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Project;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.TableView;
import dev.refinery.sql.schema.View;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The snapshots that a query reads.
 *
 * @param withheld for each table that it cannot read, the reason
 * @param date the value of CURRENT_DATE
 */
public record StoredTables(
    List<TableSnapshot> tables,
    Map<TableName, String> withheld,
    Map<TableName, Pause> paused,
    LocalDate date) {

  /** Each table as the last commit of its job left it. */
  public static StoredTables last(Project project, Lake lake, LocalDate today) {
    Map<TableName, Optional<Commit>> last = new HashMap<>();
    List<TableSnapshot> tables = new ArrayList<>();
    Map<TableName, String> withheld = new HashMap<>();
    Map<TableName, Pause> paused = new LinkedHashMap<>();
    Function<TableName, Optional<Commit>> lastOf =
        log -> last.computeIfAbsent(log, unused -> CommitLog.last(lake, log));
    logs(project, lake)
        .forEach(
            (table, log) -> {
              Optional<Commit> own = lastOf.apply(log);
              Optional<Pause> pause =
                  own.flatMap(
                      commit ->
                          Pauses.of(
                              table,
                              commit,
                              lastOf.apply(TableName.commits(project.name())).orElse(commit)));
              if (pause.isPresent() && !own.get().has(table)) {
                withheld.put(table, pause.get().explain(table.toString()));
              } else {
                pause.ifPresent(it -> paused.put(table, it));
                tables.add(TableSnapshot.asOf(lake, table, own));
              }
            });
    return new StoredTables(tables, withheld, paused, today);
  }

  /** A sentence on each paused table that a query of these may read, also through a view. */
  public List<String> pausesFor(Set<TableName> queried) {
    boolean direct = Lists.transform(tables, TableSnapshot::name).containsAll(queried);
    return paused.entrySet().stream()
        .filter(it -> !direct || queried.contains(it.getKey()))
        .map(it -> it.getValue().describe(it.getKey().toString()))
        .toList();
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

  /** SQL over these tables, and the project's views of them. */
  public BatchSql sql(StreamExecutionEnvironment env, Project project, UserFunctions functions) {
    BatchSql sql = StoredSql.over(env, project.name(), functions, tables, date);
    withheld.forEach((table, reason) -> sql.withhold(table.namespace(), table.name(), reason));
    offerViews(sql, project.name(), project.definitions(), Set.of());
    for (Consumer consumer : project.consumers()) {
      offerViews(
          sql,
          TableName.consumerNamespace(project.name(), consumer.name()),
          consumer.definitions(),
          consumer.definitions().stream().flatMap(DerivedTable::names).collect(Collectors.toSet()));
    }
    return sql;
  }

  private static void offerViews(
      BatchSql sql, String namespace, List<DerivedTable> tables, Set<String> siblings) {
    tables.stream()
        .filter(DerivedTable::view)
        .forEach(
            view -> sql.offer(new TableView(namespace, view.name(), view.sql().text(), siblings)));
  }

  /** Lets that SQL read the tables' versions, as they were stated for these snapshots. */
  public void offerVersions(BatchSql sql, Lake lake) {
    for (Views.Stated view : new Views(lake).of(tables)) {
      sql.offer(new View(view.name().namespace(), view.name().name(), view.table(), view.sql()));
    }
  }
}
