package dev.refinery.cli;

import dev.refinery.cli.terminal.Terminal;
import dev.refinery.cli.terminal.TextTable;
import dev.refinery.model.Counts;
import dev.refinery.supervisor.Supervisor;
import dev.refinery.supervisor.control.RunRequest;
import dev.refinery.supervisor.summary.RunSummary;
import dev.refinery.workspace.Workspace;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description =
        "Land new files, and bring every table and consumer up to the topics' current end.",
    footer = {
      "refinery run",
      "refinery run -p examples/retail --follow",
      "refinery run --profile prod"
    })
final class RunCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Option(names = "--follow", description = "Keep going with new files and records, until Ctrl-C.")
  boolean follow;

  @Option(
      names = "--accept-gaps",
      description =
          "Go on past records that Kafka has lost, and list the gap in the audit table gaps.")
  boolean acceptGaps;

  @Option(
      names = "--take-over",
      description =
          "Run the jobs here although the project was deployed, as after its cluster was removed.")
  boolean takeOver;

  RunCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Workspace workspace = options.open(terminal, "run");
    return run(
        workspace, terminal, follow, takeOver, new RunRequest(acceptGaps, Set.of(), Set.of()));
  }

  /** Prints the run's summary, and returns its exit status. */
  static int run(
      Workspace workspace, Terminal terminal, boolean follow, boolean takeOver, RunRequest request)
      throws Exception {
    terminal.catchInterrupts();
    RunSummary summary =
        Supervisor.execute(
            workspace,
            terminal,
            terminal.stopSignal(),
            new Supervisor.Options(follow, takeOver, terminal.ownsProcess(), request));
    terminal.endProgress();
    if (!summary.tables().isEmpty()) {
      tableOf(summary).print(terminal.out());
    }
    summary.findings().forEach(terminal::say);
    summary.advice().forEach(terminal::advise);
    summary.problems().forEach(problem -> terminal.say("error: " + problem));
    return summary.exitStatus();
  }

  private static TextTable tableOf(RunSummary summary) {
    TextTable text =
        new TextTable(List.of("table", "rows", "new records", "rejected"), column -> column > 0);
    for (RunSummary.Table table : summary.tables()) {
      text.add(
          List.of(
              table.name().toString(),
              cell(table.rows(), "-"),
              cell(table.newRecords(), ""),
              cell(table.rejected(), "")));
    }
    return text;
  }

  private static String cell(OptionalLong count, String absent) {
    return count.isPresent() ? Counts.number(count.getAsLong()) : absent;
  }
}
