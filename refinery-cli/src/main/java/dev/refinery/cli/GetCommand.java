package dev.refinery.cli;

import dev.refinery.batch.query.KeyedTable;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.lake.Lake;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Print the row that has a key, as of the last commit.",
    footer = {"refinery get products 42", "refinery get --format jsonl shop_ml.features 1001 2"})
final class GetCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "A source, a table, or a consumer's table such as shop_ml.features.")
  String table = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "KEY",
      description = "A value for each column of the table's key, in that order.")
  List<String> key = new ArrayList<>();

  @Option(names = "--format", paramLabel = "table|csv|jsonl", description = "Default: table.")
  ResultPrinter.Format format = ResultPrinter.Format.TABLE;

  @Option(
      names = "--null",
      paramLabel = "WORD",
      description = "The word for null in a derived table's key. Default: NULL.")
  String nullWord = "NULL";

  GetCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Workspace workspace = options.open(terminal, "get");
    try (Lake lake = workspace.openLake()) {
      KeyedTable keyed = KeyedTable.named(table, workspace.project(), lake);
      keyed
          .pause(lake, workspace.project().name())
          .ifPresent(pause -> terminal.notice(pause.describe(keyed.name().toString())));
      KeyedTable.Row row = keyed.get(lake, key, nullWord);
      ResultPrinter printer = format.printer(row.columns(), terminal.out());
      printer.row(row.values());
      printer.finish();
    }
    return 0;
  }
}
