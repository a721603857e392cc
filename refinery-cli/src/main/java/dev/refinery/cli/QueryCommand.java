package dev.refinery.cli;

import dev.refinery.cli.flink.BatchJobs;
import dev.refinery.cli.flink.FlinkSettings;
import dev.refinery.lake.Commit;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.BatchSql;
import dev.refinery.sql.UserFunctions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "query", description = "Run a SELECT over the last commit.")
final class QueryCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions project = new ProjectOptions();

  @Parameters(paramLabel = "SQL", description = "Flink SQL. A bare table name is a pure table.")
  String sql = "";

  @Option(names = "--format", paramLabel = "table|csv|jsonl", description = "Default: table.")
  ResultPrinter.Format format = ResultPrinter.Format.TABLE;

  QueryCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Workspace workspace = project.open(terminal, "query");
    try (Lake lake = workspace.openLake();
        UserFunctions functions = UserFunctions.load(workspace.project())) {
      List<TableVersion> tables = committedTables(workspace.project(), lake);
      if (tables.isEmpty()) {
        throw RefineryException.failed("The project has no tables yet. Start with: refinery run");
      }
      BatchSql.Query query =
          BatchJobs.sql(
                  FlinkSettings.batchEnvironment(workspace, functions),
                  workspace.project(),
                  functions,
                  tables)
              .query(sql);
      ResultPrinter printer = format.printer(query.columns(), terminal.out());
      Function<RowData, List<@Nullable Object>> toJava = RowValues.converter(query.columns());
      query.forEach(row -> printer.row(toJava.apply(row)));
      printer.finish();
    }
    return 0;
  }

  private static List<TableVersion> committedTables(Project project, Lake lake) {
    Map<String, TableName> logs = new LinkedHashMap<>();
    String name = project.name();
    for (TableName any :
        List.of(TableName.pure(name, ""), TableName.raw(name, ""), TableName.commits(name))) {
      logs.put(any.namespace(), TableName.commits(name));
    }
    project
        .consumers()
        .forEach(
            c ->
                logs.put(
                    TableName.ofConsumer(name, c.name(), "").namespace(),
                    TableName.commits(name, c.name())));
    Map<TableName, Optional<Commit>> last = new HashMap<>();
    List<TableVersion> tables = new ArrayList<>();
    logs.forEach(
        (namespace, log) -> {
          Optional<Commit> commit = last.computeIfAbsent(log, unused -> CommitLog.last(lake, log));
          lake.list(namespace).forEach(table -> tables.add(TableVersion.asOf(lake, table, commit)));
        });
    return tables;
  }
}
