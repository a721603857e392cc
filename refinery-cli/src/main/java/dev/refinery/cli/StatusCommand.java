package dev.refinery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import dev.refinery.cli.status.Inspection;
import dev.refinery.cli.status.Status;
import dev.refinery.cli.status.Status.Problem;
import dev.refinery.cli.status.StatusText;
import dev.refinery.cli.status.Thresholds;
import dev.refinery.cli.status.page.StatusPage;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.model.Durations;
import dev.refinery.model.RefineryException;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "status",
    description =
        "Show lag, freshness, rows, rejects, orphans and waiting tables. It changes nothing.",
    footer = {
      "refinery status",
      "refinery status --html status.html",
      "refinery status --profile prod --check --max-lag 2m --max-age 1d"
    })
final class StatusCommand implements Callable<Integer> {
  private static final Duration LAG_BEYOND_A_COMMIT = Duration.ofMinutes(5);

  /** These fail the command even without {@code --check}. */
  private static final Set<Problem.Kind> FAILURES =
      Set.of(Problem.Kind.WAITING, Problem.Kind.UNREACHABLE);

  private final Terminal terminal;

  @Mixin ProjectOptions options = new ProjectOptions();

  @Option(
      names = "--check",
      description = "Print only the problems, a line each, and exit 1 if there is one.")
  boolean check;

  @Option(names = "--json", description = "Print everything as one JSON object.")
  boolean json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write a page with the lineage, schemas, SQL and charts.")
  @Nullable Path html;

  @Option(
      names = "--max-lag",
      paramLabel = "TIME",
      converter = Time.class,
      description =
          "How long a record, a file or a commit may wait. Default: 5m plus commit_every.")
  @Nullable Duration maxLag;

  @Option(
      names = "--max-backlog",
      paramLabel = "RECORDS",
      description = "How many records of a source may wait. Default: 1000000.")
  long maxBacklog = 1_000_000;

  @Option(
      names = "--max-age",
      paramLabel = "TIME",
      converter = Time.class,
      description = "How old a source's newest record may be. Default: any age.")
  @Nullable Duration maxAge;

  @Option(
      names = "--max-orphans",
      paramLabel = "ROWS",
      description = "How many orphans a table may have. Default: any number.")
  @Nullable Long maxOrphans;

  @Option(
      names = "--window",
      paramLabel = "TIME",
      converter = Time.class,
      description = "How far back a source's rejects count against its max_rejects. Default: 1h.")
  Duration window = Duration.ofHours(1);

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Time.class,
      description = "How long Kafka and the catalog may take to answer. Default: 10s.")
  Duration timeout = Duration.ofSeconds(10);

  @Option(
      names = "--ignore",
      paramLabel = "KIND[:SUBJECT]",
      description = "A problem that is none, such as stale:shop.prices. May be repeated.")
  Set<String> ignored = new HashSet<>();

  static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return Durations.parse(text)
          .orElseThrow(
              () ->
                  new TypeConversionException(
                      "'" + text + "' is not a time such as 10s (units: ms, s, m, h, d)"));
    }
  }

  StatusCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    requireSensibleOptions();
    Workspace workspace = options.open(terminal, "status");
    Duration lag =
        maxLag != null ? maxLag : LAG_BEYOND_A_COMMIT.plus(workspace.project().commitEvery());
    Status status =
        Inspection.of(
            workspace,
            new Thresholds(lag, maxBacklog, maxAge, maxOrphans, window, timeout, ignored),
            terminal::hideSecretsIn);
    if (json) {
      terminal.out().println(status.toJson());
    } else if (check) {
      StatusText.printProblems(status, terminal.out());
    } else {
      StatusText.print(status, terminal.out());
    }
    if (html != null) {
      write(html, StatusPage.of(status));
    }
    return status.problems().stream()
            .anyMatch(problem -> check || FAILURES.contains(problem.kind()))
        ? 1
        : 0;
  }

  private void requireSensibleOptions() {
    List<String> kinds = Stream.of(Problem.Kind.values()).map(Problem.Kind::word).toList();
    for (String problem : ignored) {
      String kind = problem.replaceFirst("(?s):.*", "");
      if (!kinds.contains(kind)) {
        throw RefineryException.invalid(
            "--ignore names \"%s\", which is no kind of problem. The kinds are %s."
                .formatted(kind, String.join(", ", kinds)));
      }
    }
    if (maxBacklog < 0 || (maxOrphans != null && maxOrphans < 0)) {
      throw RefineryException.invalid("--max-backlog and --max-orphans cannot be negative.");
    } else if (timeout.isZero()) {
      throw RefineryException.invalid("--timeout must be longer than zero.");
    }
  }

  private void write(Path file, String page) {
    try {
      MoreFiles.createParentDirectories(file);
      Files.write(file, page.getBytes(UTF_8));
    } catch (IOException e) {
      throw RefineryException.failed("Cannot write the page to " + file + ": " + e, e);
    }
    terminal.say("Wrote " + file + ".");
  }
}
