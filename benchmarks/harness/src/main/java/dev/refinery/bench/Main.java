package dev.refinery.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.refinery.bench.parts.Benchmark;
import dev.refinery.bench.parts.Part;
import dev.refinery.bench.parts.Settings;
import dev.refinery.bench.process.Child;
import dev.refinery.bench.report.Report;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What {@code benchmarks/run} starts. */
@Command(
    name = "benchmarks/run",
    description = "Measures Refinery beside its peers. Exits 1 if Refinery fails or is wrong.",
    sortOptions = false,
    subcommands = {Serve.class, Check.class})
public final class Main implements Callable<Integer> {
  private final Path home = Path.of(System.getProperty("benchmarks.home", "")).toAbsolutePath();

  @Option(names = "--json", paramLabel = "FILE", description = "Rewritten after each part.")
  private Path json = home.resolve("target/results.json");

  @Option(names = "--chart", paramLabel = "FILE", description = "An SVG of events per CPU second.")
  private @Nullable Path chart;

  @Option(names = "--scale", description = "TPC-H scale (default: ${DEFAULT-VALUE}).")
  private double scale = 0.2;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Some of ${COMPLETION-CANDIDATES}.")
  private List<Part> parts = List.of(Part.values());

  @Option(
      names = "--stream-seconds",
      paramLabel = "N",
      description = "How long freshness is measured (default: ${DEFAULT-VALUE}).")
  private int streamSeconds = 60;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description =
          "Scans behind a median, and half the commits behind a mean (default: ${DEFAULT-VALUE}).")
  private int rounds = 10;

  @Option(names = "--refinery", paramLabel = "PATH", description = "Another checkout's launcher.")
  private Path launcher = home.resolveSibling("refinery");

  @Option(names = "--work", paramLabel = "DIR", description = "Where to make the work folder.")
  private Path workParent = home.resolve("target");

  @Option(names = "--keep", description = "Keeps the work folder, with its tables and logs.")
  private boolean keep;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  @SuppressWarnings("UnusedVariable") // Picocli reads it.
  private boolean help;

  private volatile @Nullable Path work;

  public static void main(String[] arguments) {
    Main main = new Main();
    Runtime.getRuntime().addShutdownHook(new Thread(main::cleanUp));
    System.exit(new CommandLine(main).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    Path folder =
        Files.createTempDirectory(Files.createDirectories(workParent), "work").toRealPath();
    work = folder;
    Settings settings =
        new Settings(home, launcher.toRealPath(), folder, scale, streamSeconds, rounds);
    Report report = new Report(conditions());
    write(report);
    try (Benchmark benchmark = new Benchmark(settings, report)) {
      for (Part part : EnumSet.copyOf(parts)) {
        System.err.println(part + ":");
        long start = System.nanoTime();
        benchmark.run(part);
        write(report);
        System.err.printf("  took %.0f s%n", (System.nanoTime() - start) / 1e9);
      }
      System.out.print(report.table());
      return benchmark.refineryFailed() ? 1 : 0;
    }
  }

  private void write(Report report) throws IOException {
    report.writeJson(json);
    if (chart != null) {
      Files.writeString(chart, report.chart());
    }
  }

  private Map<String, Object> conditions() throws IOException {
    Properties versions = new Properties();
    try (InputStream built = Main.class.getResourceAsStream("/versions.properties")) {
      versions.load(built);
    }
    versions.setProperty("java", Runtime.version().toString());
    Map<String, Object> conditions = new LinkedHashMap<>();
    conditions.put("scale", scale);
    conditions.put("cores", Runtime.getRuntime().availableProcessors());
    conditions.put("versions", new TreeMap<>(versions));
    return conditions;
  }

  private void cleanUp() {
    Child.killAll();
    Path folder = work;
    if (folder == null) {
      return;
    }
    if (keep) {
      System.err.println("The tables and logs are in " + folder);
      return;
    }
    try {
      MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
