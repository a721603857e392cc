package dev.refinery.cli;

import dev.refinery.cli.terminal.Terminal;
import dev.refinery.supervisor.Drop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "drop",
    description =
        "Delete a table, source or consumer that the project no longer has, with what it"
            + " delivered.",
    footer = {"refinery drop old_sales", "refinery drop mart.by_region clicks --profile prod"})
final class DropCommand implements Callable<Integer> {
  private final Terminal terminal;
  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(arity = "1..*", paramLabel = "NAME", description = "As status lists it.")
  List<String> names = new ArrayList<>();

  DropCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Drop.execute(options.open(terminal, "drop"), names, terminal);
    return 0;
  }
}
