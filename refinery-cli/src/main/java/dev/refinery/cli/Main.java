package dev.refinery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.cli.terminal.Terminal;
import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.ProblemPrinter;
import dev.refinery.workspace.Failures;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Parses a call, runs its command, and turns whatever goes wrong into a message and a status. */
@Command(
    name = "refinery",
    description = "Refines Kafka's records into Iceberg tables that always equal the batch answer.",
    versionProvider = VersionText.class,
    footer = {"refinery run -p examples/retail", "refinery query --help"})
public final class Main {
  private static final Logger LOG = LoggerFactory.getLogger(Main.class);
  private static final int HELP_WIDTH = 100;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] arguments) {
    Terminal terminal = Terminal.ofProcess();
    // Libraries print to both streams; only our own words may reach them.
    System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    System.exit(execute(terminal, arguments));
  }

  public static int execute(Terminal terminal, String... arguments) {
    int status = commands(terminal).execute(arguments);
    terminal.endProgress();
    terminal.out().flush();
    if (!terminal.ownsProcess()) {
      // What the other program's threads log later is not this project's.
      EngineLog.close();
    }
    return status;
  }

  public static CommandLine commands(Terminal terminal) {
    CommandLine refinery = new CommandLine(new Main());
    refinery
        .addSubcommand(new InitCommand(terminal))
        .addSubcommand(new TestCommand(terminal))
        .addSubcommand(new CheckCommand(terminal))
        .addSubcommand(new DiffCommand(terminal))
        .addSubcommand(new RunCommand(terminal))
        .addSubcommand(new RebuildCommand(terminal))
        .addSubcommand(new DropCommand(terminal))
        .addSubcommand(new QueryCommand(terminal))
        .addSubcommand(new GetCommand(terminal))
        .addSubcommand(new VerifyCommand(terminal))
        .addSubcommand(new StatusCommand(terminal))
        .addSubcommand(new DeployCommand(terminal))
        .addSubcommand(new CompletionCommand(terminal, refinery))
        .setUsageHelpWidth(HELP_WIDTH)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setExecutionExceptionHandler(
            (failure, command, call) -> report(terminal, failure, command));
    Map<String, IHelpSectionRenderer> sections = new HashMap<>(refinery.getHelpSectionMap());
    sections.put(UsageMessageSpec.SECTION_KEY_FOOTER, Main::examples);
    return refinery.setHelpSectionMap(sections);
  }

  /** A command's footer is its examples, one call a line. */
  private static String examples(Help help) {
    return "\nExamples:\n" + help.footer().indent(2);
  }

  private static int report(Terminal terminal, Exception failure, CommandLine command) {
    LOG.error("The command failed", failure);
    RefineryException explained = Failures.explain(failure);
    OptionSpec folder = command.getCommandSpec().findOption("--project");
    terminal.say(
        explained.report(
            new ProblemPrinter(folder == null ? Path.of(".") : folder.getValue())::show));
    return explained.exitStatus();
  }
}
