package dev.refinery.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.refinery.batch.diff.Preview;
import dev.refinery.batch.diff.TableDiff;
import dev.refinery.cli.terminal.JsonOutput;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.lake.Lake;
import dev.refinery.model.Counts;
import dev.refinery.model.Printable;
import dev.refinery.model.RefineryException;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description = "Show the rows and columns that your edits would change. It writes nothing.",
    footer = {
      "refinery diff",
      "refinery diff sales --samples 20",
      "refinery diff --profile prod --json"
    })
final class DiffCommand implements Callable<Integer> {
  private static final int SAMPLES_MAX = 1000;
  private static final int LINE_CHARS_MAX = 300;

  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(
      paramLabel = "TABLE",
      description = "Only these tables. Default: all that would differ.")
  List<String> tables = List.of();

  @Option(
      names = "--samples",
      paramLabel = "N",
      description = "How many changed, added and removed rows to show of a table. Default: 3 each.")
  int samples = 3;

  @Option(names = "--json", description = "Print everything as one JSON object.")
  boolean json;

  DiffCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    if (samples < 0 || samples > SAMPLES_MAX) {
      throw RefineryException.invalid("--samples takes a number from 0 to " + SAMPLES_MAX + ".");
    }
    Workspace workspace = options.open(terminal, "diff");
    try (Lake lake = workspace.openLakeOrNone();
        UserFunctions functions = UserFunctions.load(workspace.project())) {
      Preview.Result result = new Preview(workspace, functions, lake, samples).of(tables, terminal);
      terminal.endProgress();
      if (json) {
        terminal.out().println(terminal.hideSecretsIn(JsonOutput.of(result)));
      } else {
        result.tables().forEach(this::print);
        result.notes().forEach(this::print);
        print(
            "%s would differ from commit %d."
                .formatted(
                    result.tables().isEmpty()
                        ? "No table"
                        : Counts.of(result.tables().size(), "table"),
                    result.commit()));
      }
      return 0;
    }
  }

  /** As a patch, which a pull request shows in colour. */
  private void print(TableDiff table) {
    print(
        "@@ %s%s: %s added, %s removed, %s changed @@"
            .formatted(
                table.table(),
                table.isNew() ? " (new)" : "",
                Counts.of(table.added(), "row"),
                Counts.number(table.removed()),
                Counts.number(table.changed())));
    for (TableDiff.Column column : table.columns()) {
      printSides("column " + column.name(), column.before(), column.after());
    }
    if (!table.changedByColumn().isEmpty()) {
      print(
          "  changed in "
              + table.changedByColumn().entrySet().stream()
                  .map(column -> column.getKey() + " (" + Counts.number(column.getValue()) + ")")
                  .collect(joining(", ")));
    }
    table
        .samples()
        .forEach(
            row ->
                printSides(table.key().isEmpty() ? "row" : row.key(), row.before(), row.after()));
    print("");
  }

  private void printSides(String subject, @Nullable String before, @Nullable String after) {
    Stream.concat(
            Stream.ofNullable(before).map(it -> "- " + subject + " " + it),
            Stream.ofNullable(after).map(it -> "+ " + subject + " " + it))
        .forEach(
            line -> print(Ascii.truncate(terminal.hideSecretsIn(line), LINE_CHARS_MAX, "...")));
  }

  private void print(String line) {
    terminal.out().println(Printable.of(terminal.hideSecretsIn(line)));
  }
}
