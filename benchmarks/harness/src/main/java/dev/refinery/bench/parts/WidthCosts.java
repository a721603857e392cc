package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Topics;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.workload.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What a project costs for the number of its tables, with a hundred rows in each source. */
record WidthCosts(Settings settings, Report report) {
  private static final int TOPICS = 50;
  private static final int PARTITIONS = 12;
  private static final int ROWS = 100;
  private static final int COMMITS = 20;
  private static final Duration DEFAULT_COMMIT_EVERY = Duration.ofSeconds(10);
  private static final Duration IDLE = Duration.ofSeconds(30);
  private static final Duration TIMEOUT = Duration.ofMinutes(15);

  /** Each source has {@code pairs} joins, and an aggregate of each. */
  private record Shape(int sources, int pairs, int consumers) {}

  void measure() throws Exception {
    List<String> names = IntStream.range(0, TOPICS).mapToObj(i -> "s" + i).toList();
    try (Topics topics = new Topics(names, PARTITIONS, settings.work().resolve("width-kafka"))) {
      names.forEach(
          topic -> IntStream.rangeClosed(1, ROWS).forEach(id -> topics.add(row(topic, id, id))));
      topics.flush();
      double tenth = start(project(new Shape(3, 1, 0), topics));
      Launcher ninety = project(new Shape(30, 1, 5), topics);
      double whole = start(ninety);
      report.put(Figure.WIDE_START_VS_TENTH, whole / tenth);
      idle(ninety);
      double few = commit(project(new Shape(1, 2, 0), topics));
      double many = commit(project(new Shape(TOPICS, 2, 0), topics));
      report.put(Figure.WIDE_COMMIT_VS_FIVE_TABLES, many / few);
      report.note(
          "width",
          Map.of(
              "start_of_9",
              tenth,
              "start_of_90",
              whole,
              "commit_of_5",
              few,
              "commit_of_250",
              many));
    }
  }

  private static double start(Launcher launcher) throws Exception {
    return launcher.command("run").run(TIMEOUT).cpuSeconds();
  }

  private void idle(Launcher launcher) throws Exception {
    try (Following run = new Following(launcher, List.of("c0"), DEFAULT_COMMIT_EVERY, TIMEOUT)) {
      run.commit(() -> row("s0", 1, 1), 1);
      Thread.sleep(DEFAULT_COMMIT_EVERY.toMillis());
      double before = run.cpuSeconds();
      Thread.sleep(IDLE.toMillis());
      report.put(Figure.WIDE_IDLE_CORES, (run.cpuSeconds() - before) / IDLE.toSeconds());
      report.put(Figure.WIDE_THREADS, run.threads());
      run.stop();
    }
  }

  /** The CPU of a commit of one record, which changes five tables. */
  private static double commit(Launcher launcher) throws Exception {
    start(launcher);
    double seconds = 0;
    try (Following run = new Following(launcher, List.of(), Duration.ofSeconds(1), TIMEOUT)) {
      for (int commit = -COMMITS / 2; commit < COMMITS; commit++) {
        seconds = commit == 0 ? -run.steadyCpuSeconds() : seconds;
        Event change = row("s0", 1, COMMITS - commit);
        run.commit(() -> change, 1);
      }
      seconds += run.steadyCpuSeconds();
      run.stop();
    }
    EditCosts.check(launcher.project(), "a0_0", ROWS * (ROWS + 1));
    return seconds / COMMITS;
  }

  private Launcher project(Shape shape, Topics topics) throws IOException {
    StringBuilder sources = new StringBuilder("sources:\n");
    StringBuilder tables = new StringBuilder("tables:\n");
    StringBuilder consumers = new StringBuilder(shape.consumers == 0 ? "" : "consumers:\n");
    for (int source = 0; source < shape.sources; source++) {
      sources.append("  s%d: {topic: s%<d, key: [id]}\n".formatted(source));
      for (int pair = 0; pair < shape.pairs; pair++) {
        tables.append(
            """
              j%1$d_%2$d:
                key: [id]
                sql: SELECT id, a.g, a.n + b.n + %2$d AS n FROM s%1$d a JOIN s%1$d b USING (id)
              a%1$d_%2$d: {key: [g], sql: "SELECT g, SUM(n) AS n FROM j%1$d_%2$d GROUP BY g"}
            """
                .formatted(source, pair));
      }
    }
    for (int consumer = 0; consumer < shape.consumers; consumer++) {
      consumers.append(
          "  c%d: {to: [{type: jdbc}], tables: {t: {key: [g], sql: SELECT * FROM a%<d_0}}}\n"
              .formatted(consumer));
    }
    Path folder = Files.createDirectories(settings.work().resolve("width-" + shape.sources));
    Files.writeString(
        folder.resolve("refinery.yaml"),
        """
        name: bench
        commit_every: ${BENCH_COMMIT_EVERY}
        profiles:
          bench: {kafka: {bootstrap.servers: "${BENCH_KAFKA}"}, flink: {parallelism.default: 2}}
        """
            + sources
            + tables
            + consumers);
    return new Launcher(settings.launcher(), folder, topics);
  }

  private static Event row(String topic, int id, int n) {
    return new Event(
        topic, "{\"id\":" + id + "}", "{\"id\":%d,\"g\":%d,\"n\":%d}".formatted(id, id % 7, n));
  }
}
