package dev.refinery.cli;

import dev.refinery.cli.init.Drafts;
import dev.refinery.cli.init.NewProject;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Write a project that runs at once, for files that stay where they are.",
    footer = {"refinery init data", "refinery init -p shop orders.csv customers.jsonl"})
final class InitCommand implements Callable<Integer> {
  private static final int SKIP_MAX = 1_000_000;

  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Parameters(paramLabel = "FILE", arity = "1..*", description = "A file, a folder or a glob.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Of CSV, TSV and log files, if it is not UTF-8, such as windows-1252.")
  @Nullable Charset encoding;

  @Option(
      names = "--skip",
      paramLabel = "LINES",
      description = "The lines above each CSV header. Default: recognised.")
  @Nullable Integer skip;

  InitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    if (options.profile != null) {
      throw RefineryException.invalid("A new project has no profiles. Leave out --profile.");
    } else if (skip != null && (skip < 0 || skip > SKIP_MAX)) {
      throw RefineryException.invalid("--skip takes a number from 0 to " + SKIP_MAX + ".");
    }
    Path folder = NewProject.locate(options.folder);
    Drafts drafts =
        new Drafts(
            folder, files, encoding == null ? null : encoding.name(), skip, terminal::activity);
    terminal.endProgress();
    NewProject written = new NewProject(folder, drafts);
    written.write();
    written.account().forEach(terminal.out()::println);
    terminal.out().println();
    terminal.out().println("Next: refinery run" + options.asTyped());
    return 0;
  }
}
