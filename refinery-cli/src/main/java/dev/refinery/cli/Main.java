package dev.refinery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.RefineryException;
import java.io.OutputStream;
import java.io.PrintStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Parses a call, runs its command, and turns whatever goes wrong into a message and a status. */
@Command(
    name = "refinery",
    description = "Refines Kafka's records into Iceberg tables that always equal the batch answer.")
public final class Main {
  private static final Logger LOG = LoggerFactory.getLogger(Main.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    Terminal terminal = Terminal.ofProcess();
    // Libraries print to both streams; only our own words may reach them.
    System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    System.exit(execute(terminal, arguments));
  }

  public static int execute(Terminal terminal, String... arguments) {
    int status =
        new CommandLine(new Main())
            .addSubcommand(new RunCommand(terminal))
            .addSubcommand(new RebuildCommand(terminal))
            .addSubcommand(new QueryCommand(terminal))
            .addSubcommand(new GetCommand(terminal))
            .addSubcommand(new VerifyCommand(terminal))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setOut(terminal.out())
            .setErr(terminal.err())
            .setExecutionExceptionHandler((failure, command, call) -> report(terminal, failure))
            .execute(arguments);
    terminal.out().flush();
    return status;
  }

  private static int report(Terminal terminal, Exception failure) {
    LOG.error("The command failed", failure);
    RefineryException explained = Failures.explain(failure);
    terminal.say("error: " + explained.getMessage());
    return explained.exitStatus();
  }
}
