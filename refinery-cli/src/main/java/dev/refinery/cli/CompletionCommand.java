package dev.refinery.cli;

import dev.refinery.cli.terminal.Terminal;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = "Print a script that completes commands and options in Bash and Zsh.",
    footer = {
      "source <(refinery completion)",
      "refinery completion > ~/.local/share/bash-completion/completions/refinery"
    })
final class CompletionCommand implements Callable<Integer> {
  private final Terminal terminal;
  private final CommandLine refinery;

  CompletionCommand(Terminal terminal, CommandLine refinery) {
    this.terminal = terminal;
    this.refinery = refinery;
  }

  @Override
  public Integer call() {
    terminal.out().print(AutoComplete.bash(refinery.getCommandName(), refinery));
    return 0;
  }
}
