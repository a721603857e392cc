package dev.refinery.cli;

import dev.refinery.cli.terminal.Terminal;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import dev.refinery.supervisor.control.RunRequest;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = "Run, deriving sources and all that depends on them again from the raw layer.",
    footer = {"refinery rebuild", "refinery rebuild line_items products"})
final class RebuildCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(paramLabel = "SOURCE", description = "Default: every source.")
  List<String> named = new ArrayList<>();

  RebuildCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws Exception {
    Workspace workspace = options.open(terminal, "run");
    List<String> sources = workspace.project().sources().stream().map(Source::name).toList();
    for (String name : named) {
      if (!sources.contains(name)) {
        throw RefineryException.invalid(
            "There is no source \"%s\". The sources are %s.%s"
                .formatted(name, String.join(", ", sources), Spelling.didYouMean(name, sources)));
      }
    }
    RunRequest request = new RunRequest(false, Set.copyOf(named.isEmpty() ? sources : named));
    return RunCommand.run(workspace, terminal, /* follow= */ false, /* takeOver= */ false, request);
  }
}
