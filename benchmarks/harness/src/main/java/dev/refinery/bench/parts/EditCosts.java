package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Position;
import dev.refinery.bench.kafka.Topics;
import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.lake.WrongResult;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.workload.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** The CPU of a run after an edit or a new field, beside that of one that brings one record. */
record EditCosts(Settings settings, Report report) {
  private static final long LARGE = 2_000_000;
  private static final long SMALL = 10;
  private static final int ROUNDS = 3;
  private static final Duration COMMIT_EVERY = Duration.ofSeconds(2);
  private static final Duration TICK = Duration.ofMillis(100);
  private static final int TICKS = 160;
  private static final Duration TIMEOUT = Duration.ofMinutes(15);

  void measure() throws Exception {
    Path folder = Files.createDirectories(settings.work().resolve("edits"));
    String project = Files.readString(settings.home().resolve("edits/refinery.yaml"));
    Files.writeString(folder.resolve("refinery.yaml"), project);
    try (Topics topics = new Topics(List.of("many", "few"), Path.of(folder + "-kafka"))) {
      for (long id = 1; id <= LARGE; id++) {
        topics.add(row("many", id, ""));
      }
      for (long id = 1; id <= SMALL; id++) {
        topics.add(row("few", id, ""));
      }
      Launcher launcher = new Launcher(settings.launcher(), folder, topics);
      double load = run(launcher);
      double[] record = new double[ROUNDS];
      double[] edit = new double[ROUNDS];
      double[] field = new double[ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        topics.add(row("many", 1 + round, ""));
        record[round] = run(launcher);
        Files.writeString(
            folder.resolve("refinery.yaml"), project.replace("n + 0", "n + " + (round + 1)));
        edit[round] = run(launcher);
        topics.add(row("many", LARGE - round, ",\"field" + round + "\":1"));
        field[round] = run(launcher);
      }
      check(folder, "doubled", LARGE * (LARGE + 1));
      check(folder, "edited", SMALL * (SMALL + 1) / 2 + SMALL * ROUNDS);
      report.note("edits", Map.of("load", load, "record", record, "edit", edit, "field", field));
      report.put(Figure.EDIT_VS_ONE_RECORD, median(edit) / median(record));
      report.put(Figure.NEW_FIELD_VS_ONE_RECORD, median(field) / median(record));
      report.put(Figure.COMMITS_MISSED_AT_NEW_FIELD, commitsMissed(launcher));
    }
  }

  /**
   * How many intervals the small source's records wait beyond their own, while the large one gains
   * a field.
   */
  private static double commitsMissed(Launcher launcher) throws Exception {
    long written = rowsWritten(launcher.project());
    long longest = 0;
    try (Following run = new Following(launcher, List.of(), COMMIT_EVERY, TIMEOUT)) {
      run.commit(() -> row("few", 1, ""), 1);
      Map<Long, CompletableFuture<Position>> sent = new LinkedHashMap<>();
      for (int tick = 0; tick < TICKS; tick++) {
        if (tick == TICKS / 4) {
          launcher.topics().add(row("many", 1, ",\"followed\":1"));
        }
        sent.put(System.nanoTime(), launcher.topics().send(row("few", 1, "")));
        Thread.sleep(TICK.toMillis());
      }
      run.awaitVisible(List.copyOf(sent.values()));
      for (Map.Entry<Long, CompletableFuture<Position>> event : sent.entrySet()) {
        longest =
            Math.max(
                longest,
                run.phase1().visibleAt(event.getValue().get()).orElseThrow() - event.getKey());
      }
      run.stop();
    }
    if (rowsWritten(launcher.project()) != written + 1) {
      throw new WrongResult(List.of("A record with a new field wrote other rows than its own"));
    }
    return (double) longest / COMMIT_EVERY.toNanos() - 1;
  }

  /** By changes to the large source and its reader, and not by compaction. */
  private static long rowsWritten(Path project) {
    long rows = 0;
    try (RefineryCatalog catalog = new RefineryCatalog(project)) {
      for (String table : List.of("many", "doubled")) {
        for (Snapshot snapshot : catalog.table("bench", table).snapshots()) {
          if (!snapshot.operation().equals(DataOperations.REPLACE)) {
            rows += Long.parseLong(snapshot.summary().getOrDefault("added-records", "0"));
          }
        }
      }
    }
    return rows;
  }

  private static Event row(String topic, long id, String more) {
    return new Event(topic, "{\"id\":" + id + "}", "{\"id\":" + id + ",\"n\":" + id + more + "}");
  }

  private static double run(Launcher launcher) throws Exception {
    launcher.topics().flush();
    return launcher.command("run").run(TIMEOUT).cpuSeconds();
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  static void check(Path project, String table, long expected) throws IOException {
    long sum = 0;
    try (RefineryCatalog catalog = new RefineryCatalog(project);
        CloseableIterable<Record> rows =
            IcebergGenerics.read(catalog.table("bench", table)).build()) {
      for (Record row : rows) {
        sum += (Long) row.getField("n");
      }
    }
    if (sum != expected) {
      throw new WrongResult(List.of(table + " adds up to " + sum + ", not " + expected));
    }
  }
}
