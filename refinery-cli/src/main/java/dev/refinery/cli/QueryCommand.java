package dev.refinery.cli;

import com.google.common.collect.Lists;
import dev.refinery.batch.query.AsOf;
import dev.refinery.batch.query.FreshTables;
import dev.refinery.batch.query.PastCut;
import dev.refinery.batch.query.StoredTables;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "query",
    description = "Run a SELECT over the last commit, an earlier one, or the newest records.",
    footer = {
      "refinery query \"SELECT * FROM sales LIMIT 10\"",
      "refinery query --format csv \"SELECT * FROM shop_audit.rejects\" > rejects.csv",
      "refinery query --fresh \"SELECT COUNT(*) AS n FROM sales\"",
      "refinery query --as-of 2026-03-31T14:30:00Z \"SELECT * FROM products\""
    })
final class QueryCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(
      paramLabel = "SQL",
      description = "Flink SQL. A bare table name is a table of phase 1.")
  String sql = "";

  @Option(names = "--format", paramLabel = "table|csv|jsonl", description = "Default: table.")
  ResultPrinter.Format format = ResultPrinter.Format.TABLE;

  @Option(
      names = "--fresh",
      description = "Also cover the records that are in Kafka and not in the tables yet.")
  boolean fresh;

  @Option(
      names = "--as-of",
      paramLabel = "COMMIT|TIME",
      description = "Read an earlier commit: by its id, or the last one at a time (default: UTC).")
  @Nullable String asOf;

  QueryCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    BatchSql.requireSelect(sql);
    if (fresh && asOf != null) {
      throw RefineryException.invalid("Give --fresh or --as-of, not both.");
    }
    Workspace workspace = options.open(terminal, "query");
    try (Lake lake = workspace.openLake();
        UserFunctions functions = UserFunctions.load(workspace.project())) {
      if (fresh) {
        try (FreshTables tables =
            new FreshTables(workspace, functions, terminal, queried(workspace.project()))) {
          print(tables.sql(lake).query(sql));
        }
      } else {
        StoredTables tables = stored(workspace, lake);
        tables.pausesFor(queried(workspace.project())).forEach(terminal::notice);
        StreamExecutionEnvironment env = FlinkSettings.batchEnvironment(workspace, functions);
        BatchSql session = tables.sql(env, workspace.project(), functions);
        tables.offerVersions(session, lake);
        print(session.query(sql));
      }
    }
    return 0;
  }

  private StoredTables stored(Workspace workspace, Lake lake) {
    Project project = workspace.project();
    if (asOf != null) {
      AsOf point = AsOf.parse(asOf);
      return new PastCut(project, lake, queried(project)).tables(point, terminal);
    }
    StoredTables last = StoredTables.last(project, lake, workspace.today());
    if (last.tables().isEmpty()) {
      throw RefineryException.failed("The project has no tables yet. Start with: refinery run");
    }
    return last;
  }

  private Set<TableName> queried(Project project) {
    return Outline.of(sql).tables().stream()
        .map(Lists::reverse)
        .map(path -> new TableName(path.size() > 1 ? path.get(1) : project.name(), path.get(0)))
        .collect(Collectors.toSet());
  }

  private void print(BatchSql.Query query) throws Exception {
    ResultPrinter printer = format.printer(query.columns(), terminal.out());
    Function<RowData, List<@Nullable Object>> toJava = RowValues.converter(query.columns());
    query.forEach(row -> printer.row(toJava.apply(row)));
    printer.finish();
  }
}
