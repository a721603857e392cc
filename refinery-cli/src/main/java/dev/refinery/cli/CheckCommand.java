package dev.refinery.cli;

import dev.refinery.cli.check.Check;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.ProjectSchema;
import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Report all of a project's mistakes, and say what the next run would do. Changes nothing.",
    footer = {
      "refinery check",
      "refinery check -p examples/retail --profile prod",
      "refinery check --schema > refinery.schema.json"
    })
final class CheckCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Option(
      names = "--schema",
      description = "Print the JSON Schema of refinery.yaml instead, for an editor's completion.")
  boolean schema;

  CheckCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    if (schema) {
      terminal.out().print(ProjectSchema.text());
      return 0;
    }
    Problems problems = new Problems();
    Project project =
        ProjectReader.read(options.folder, terminal.environment(), options.profile, problems);
    terminal.hide(project.secrets());
    Workspace workspace = new Workspace(project, options.profile, terminal.clock());
    try {
      return new Check(workspace, terminal, options.asTyped()).execute(problems);
    } catch (IOException | RuntimeException e) {
      // Not even a log is written, unless the message is going to refer to one.
      if (Failures.find(e, RefineryException.class).isEmpty()) {
        EngineLog.writeTo(workspace.logFile("check"), project.secrets());
      }
      throw e;
    }
  }
}
