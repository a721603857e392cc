package dev.refinery.cli;

import dev.refinery.supervisor.RunRequest;
import dev.refinery.supervisor.Supervisor;
import dev.refinery.workspace.Terminal;
import dev.refinery.workspace.Workspace;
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
    terminal.catchInterrupts();
    return Supervisor.execute(
        workspace,
        terminal,
        new Supervisor.Options(follow, takeOver, new RunRequest(acceptGaps, Set.of())));
  }
}
