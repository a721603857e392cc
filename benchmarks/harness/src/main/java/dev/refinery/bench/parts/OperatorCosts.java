package dev.refinery.bench.parts;

import static java.util.Objects.requireNonNull;

import dev.refinery.bench.kafka.Topics;
import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.lake.WrongResult;
import dev.refinery.bench.parts.CommitCost.Rounds;
import dev.refinery.bench.process.Usage;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.workload.OneGroup;
import dev.refinery.bench.workload.OneGroup.Operator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** The CPU of a small commit to a group of a thousand rows, and to one of a million. */
record OperatorCosts(Settings settings, Report report) {
  private static final int SMALL = 1_000;
  private static final int LARGE = 1_000_000;
  private static final int CHANGES = 100;
  private static final Duration TIMEOUT = Duration.ofMinutes(15);

  private record Costs(int rows, Usage load, Map<Operator, Rounds> commits) {}

  void measure() throws Exception {
    Costs small = measure(SMALL);
    Costs large = measure(LARGE);
    report.note("operators", List.of(small, large));
    small.commits.forEach(
        (operator, rounds) ->
            report.put(
                Figure.valueOf(operator + "_GROWTH_AT_1000X"),
                requireNonNull(large.commits.get(operator)).mean() / rounds.mean()));
  }

  private Costs measure(int rows) throws Exception {
    Path folder = Files.createDirectories(settings.work().resolve("operators-" + rows));
    Files.copy(settings.home().resolve("operators/refinery.yaml"), folder.resolve("refinery.yaml"));
    try (Topics topics = new Topics(OneGroup.TOPICS, Path.of(folder + "-kafka"))) {
      Map<Operator, OneGroup> groups = new EnumMap<>(Operator.class);
      for (Operator operator : Operator.values()) {
        groups.put(operator, new OneGroup(operator, rows, topics::add));
      }
      topics.flush();
      Launcher launcher = new Launcher(settings.launcher(), folder, topics);
      Usage load = launcher.command("run").run(TIMEOUT);
      Map<Operator, Rounds> commits = new EnumMap<>(Operator.class);
      try (Following run = new Following(launcher, List.of(), CommitCost.COMMIT_EVERY, TIMEOUT)) {
        for (Map.Entry<Operator, OneGroup> each : groups.entrySet()) {
          commits.put(
              each.getKey(),
              CommitCost.rounds(run, each.getValue()::nextChange, CHANGES, settings.rounds()));
        }
        run.stop();
      }
      for (Map.Entry<Operator, OneGroup> each : groups.entrySet()) {
        check(folder, each.getKey().name().toLowerCase(Locale.ROOT), each.getValue());
      }
      return new Costs(rows, load, commits);
    }
  }

  private static void check(Path project, String table, OneGroup group) throws IOException {
    long checksum = 0;
    try (RefineryCatalog catalog = new RefineryCatalog(project);
        CloseableIterable<Record> rows =
            IcebergGenerics.read(catalog.table("bench", table)).build()) {
      for (Record row : rows) {
        checksum += OneGroup.hash((Long) row.getField("id"), (Long) row.getField("n"));
      }
    }
    if (checksum != group.checksum()) {
      throw new WrongResult(List.of(table + " has other rows than it should"));
    }
  }
}
