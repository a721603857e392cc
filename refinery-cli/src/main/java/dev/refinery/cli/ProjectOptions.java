package dev.refinery.cli;

import dev.refinery.cli.terminal.Terminal;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.workspace.Workspace;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command takes. */
final class ProjectOptions {
  @Option(
      names = {"-p", "--project"},
      paramLabel = "DIR",
      description = "The project's folder. Default: the current one.")
  Path folder = Path.of(".");

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "A profile of refinery.yaml. Default: everything embedded.")
  @Nullable String profile;

  /** These options as a shell takes them, each after a space. */
  String asTyped() {
    return (folder.equals(Path.of(".")) ? "" : " -p " + quoted(folder.toString()))
        + (profile == null ? "" : " --profile " + quoted(profile));
  }

  private static String quoted(String word) {
    return word.matches("[\\w./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  Workspace open(Terminal terminal, String command) {
    Project project = ProjectReader.read(folder, terminal.environment(), profile);
    Workspace workspace = new Workspace(project, profile, terminal.clock());
    terminal.hide(project.secrets());
    EngineLog.writeTo(workspace.logFile(command), project.secrets());
    return workspace;
  }
}
