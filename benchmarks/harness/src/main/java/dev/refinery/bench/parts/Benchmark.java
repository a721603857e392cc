package dev.refinery.bench.parts;

import dev.refinery.bench.lake.IcebergLake;
import dev.refinery.bench.lake.WrongResult;
import dev.refinery.bench.process.Usage;
import dev.refinery.bench.report.Contender;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Load;
import dev.refinery.bench.report.Report;
import java.time.Duration;

/** Runs parts, which share the topics and tables that earlier ones have loaded. */
public final class Benchmark implements AutoCloseable {
  private static final double WARM_UP_SCALE = 0.001;
  private static final Duration BUILD_TIMEOUT = Duration.ofMinutes(30);

  /** Scans of a table with equality deletes are slow. */
  private static final int PEER_SCAN_ROUNDS = 2;

  private static final String QUERY =
      "SELECT linenumber, part_name, line_total FROM sales WHERE orderkey = 7";

  private final Settings settings;
  private final Report report;
  private final Site normal;
  private final Site large;
  private boolean launched;
  private boolean refineryFailed;

  public Benchmark(Settings settings, Report report) {
    this.settings = settings;
    this.report = report;
    this.normal = new Site(settings, "normal", settings.scale());
    this.large = new Site(settings, "large", settings.scale() * 10);
  }

  /** Puts the part's figures, or its failure, in the report. */
  public void run(Part part) {
    try {
      if (!part.isPeer() && !launched) {
        launchOnce();
      }
      measure(part);
    } catch (Exception e) {
      String cause = e instanceof WrongResult ? "Wrong result: " + e.getMessage() : e.toString();
      System.err.println(cause);
      report.fail(part.toString(), cause);
      refineryFailed |= !part.isPeer();
    }
  }

  public boolean refineryFailed() {
    return refineryFailed;
  }

  /** Whatever the launcher does only once, such as building, is not timed. */
  private void launchOnce() throws Exception {
    launched = true;
    try (Site site = new Site(settings, "warm-up", WARM_UP_SCALE)) {
      new Project(settings, "warm-up", site.feed()).command("run").run(BUILD_TIMEOUT);
    }
  }

  private void measure(Part part) throws Exception {
    Peers peers = new Peers(settings, normal, report);
    Scan scan = new Scan(settings, report);
    switch (part) {
      case REFINERY -> report.put(Contender.REFINERY, normal.loaded().load());
      case FLINK_SQL -> {
        IcebergLake lake = peers.flinkSql();
        scan.measure("flink_sql_scan", Figure.FLINK_SQL_SCAN_VS_COMPACTED, lake, PEER_SCAN_ROUNDS);
      }
      case SPARK -> peers.spark();
      case PAIMON -> peers.paimon();
      case STARTUP -> startup(normal.loaded().project());
      case SCAN -> scan.measure("scan", Figure.SCAN_VS_COMPACTED, normal.loaded().project());
      case GROWTH -> growth(normal.loaded().load(), large.loaded().load());
      case COMMITS -> new CommitCost(settings, report).compare(normal, large);
      case FRESHNESS -> {
        large.close();
        new Freshness(settings, normal, report).measure();
        scan.measure(
            "scan_after_streaming",
            Figure.SCAN_AFTER_STREAMING_VS_COMPACTED,
            normal.loaded().project());
      }
      case OPERATORS -> new OperatorCosts(settings, report).measure();
      case EDITS -> new EditCosts(settings, report).measure();
      case WIDTH -> new WidthCosts(settings, report).measure();
      case SHARING -> new Sharing(settings, report).measure();
    }
  }

  private void startup(Project project) throws Exception {
    Usage idle = project.command("run").run(normal.timeout());
    Usage query = project.command("query", QUERY).run(normal.timeout());
    report.note("idle_run", idle);
    report.note("query", query);
    report.put(Figure.IDLE_RUN_SECONDS, idle.wallSeconds());
    report.put(Figure.QUERY_SECONDS, query.wallSeconds());
  }

  private void growth(Load before, Load after) {
    report.put(Contender.REFINERY, before);
    report.note("load_at_10x", after);
    report.put(Figure.GROWTH_AT_10X, before.eventsPerCpuSecond() / after.eventsPerCpuSecond());
  }

  @Override
  public void close() {
    normal.close();
    large.close();
  }
}
