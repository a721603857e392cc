package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Feed;
import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.process.Usage;
import dev.refinery.bench.report.Load;
import dev.refinery.bench.workload.Output;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The feed of one scale and Refinery's tables of it, each made when a part first needs it. */
final class Site implements AutoCloseable {
  /** The table of the consumer that reshapes the joined table row by row. */
  static final Output RESHAPED = Output.SALE_LINES;

  private final Settings settings;
  private final String name;
  private final double scale;
  private @Nullable Feed feed;
  private @Nullable Loaded loaded;
  private boolean loadTried;

  record Loaded(Project project, Load load) {}

  Site(Settings settings, String name, double scale) {
    this.settings = settings;
    this.name = name;
    this.scale = scale;
  }

  Duration timeout() {
    return Settings.timeout(scale);
  }

  Feed feed() throws Exception {
    if (feed == null) {
      System.err.println("  filling the topics at scale " + (float) scale);
      feed = new Feed(scale, settings.work().resolve(name + "-kafka"));
    }
    return feed;
  }

  Loaded loaded() throws Exception {
    if (loaded == null) {
      if (loadTried) {
        throw new IllegalStateException("Skipped, because Refinery's load has failed.");
      }
      loadTried = true;
      Project project = new Project(settings, name + "-refinery", feed());
      System.err.println("  loading them with Refinery");
      Usage usage = project.command("run").run(timeout());
      project.check();
      try (RefineryCatalog catalog = project.catalog()) {
        long snapshots = catalog.lake().snapshots(Output.SALES);
        loaded = new Loaded(project, new Load(feed().workload().events(), usage, snapshots));
      }
    }
    return loaded;
  }

  /** The loaded project, from now on with the consumer of {@link #RESHAPED}. */
  Project withConsumer() throws Exception {
    Project project = loaded().project();
    if (project.consumerTables().isEmpty()) {
      project.addConsumers(List.of(RESHAPED));
      project.command("run").run(timeout());
    }
    return project;
  }

  @Override
  public void close() {
    if (feed != null) {
      feed.close();
      feed = null;
    }
  }
}
