package dev.refinery.chaos;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.refinery.property.Workload;
import dev.refinery.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.apache.iceberg.HasTableOperations;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * With short retention, {@code -Dcommits=} small commits leave files, metadata and memory level,
 * and an idle job adds no snapshot.
 */
@Tag("faults")
@Tag("long")
class SoakIT {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int COMMITS = Integer.getInteger("commits", 200);
  private static final int SAMPLES = 20;
  private static final int RECORDS_PER_COMMIT = 3;
  private static final int IDLE_CHECKPOINTS = 40;
  private static final Duration RETENTION = Duration.ofSeconds(5);
  private static final String LOG = "depot_audit.commits";
  private static final List<String> LOGS = List.of(LOG, LOG + "_mart");
  private static final List<String> COLUMNS = List.of("shelf", "item_count", "total");

  /** Something that grew with every commit would be 2.25 times its size in the second quarter. */
  private static final double GROWTH_MAX = 1.5;

  private static final String RETAINED_BY_TIME = "(data|meta|json) .*|snapshots";

  private static final String PROJECT =
      """
      name: depot
      commit_every: 100ms
      retain: {snapshots: %1$ds, commits: %1$ds, orphans: %1$ds}
      sources:
        items:
          partitions: 1
          key: [id]
          columns: {id: bigint, shelf: bigint, qty: bigint}
          retain: {raw: %1$ds}
      tables:
        shelves:
          key: [shelf]
          sql: SELECT shelf, COUNT(*) AS item_count, SUM(qty) AS total FROM items GROUP BY shelf
      consumers:
        mart:
          to: [{type: iceberg}, {type: jdbc}]
          tables:
            shelf_facts: {key: [shelf], sql: "SELECT shelf, item_count, total FROM shelves"}
      profiles:
        %2$s:
          kafka: {bootstrap.servers: "%3$s"}
      """;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void manySmallCommitsLevelOffAndAnIdleJobAddsNothing() {
    try (Broker broker = new Broker(folder);
        Stock stock = new Stock(SEED, broker.address());
        RefineryProcess process = follow(broker)) {
      process.awaitFollowing();
      try (Warehouse warehouse = new Warehouse(folder)) {
        List<Footprint> samples = soak(process, stock, warehouse);
        checkIdle(process, warehouse);
        process.stop();
        // A job that fails is started again, which would hide the failure, and any leak.
        assertThat(process.output()).doesNotContain("Trying again", "Planning again");
        RefineryProcess.call(folder, "verify");
        for (String table : List.of("depot.shelves", "depot_mart.shelf_facts")) {
          assertThat(warehouse.rows(table, COLUMNS.toArray(String[]::new)))
              .as(table)
              .containsExactlyInAnyOrderElementsOf(stock.shelves());
        }
        assertThat(new SqliteMart(folder).rows("shelf_facts", COLUMNS))
            .containsExactlyInAnyOrderElementsOf(stock.shelves());
        checkLevel(samples);
      }
    } catch (Exception | AssertionError e) {
      throw new AssertionError("With -Dseed=" + SEED + ", in " + folder + ": " + e.getMessage(), e);
    }
  }

  private RefineryProcess follow(Broker broker) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        PROJECT.formatted(RETENTION.toSeconds(), Workload.PROFILE, broker.address()));
    return RefineryProcess.start(folder, "run", "--follow");
  }

  /** Each few records wait for their commit, so commits stay small on a slow machine too. */
  private List<Footprint> soak(RefineryProcess process, Stock stock, Warehouse warehouse)
      throws IOException, ExecutionException, InterruptedException {
    LogHead head = new LogHead(warehouse.table(LOG));
    for (String log : LOGS) {
      process.await("a commit in " + log, () -> warehouse.table(log).currentSnapshot() != null);
    }
    // The first reading is slow, as it loads classes.
    System.out.println(
        Footprint.measure(
                folder, warehouse, LOGS, process.pid(), List.of(Footprint.ofCheckpoints(folder)))
            .headings());
    List<Footprint> samples = new ArrayList<>();
    Instant began = Instant.now();
    int commits = 0;
    for (int sample = 1; sample <= SAMPLES; sample++) {
      List<Map<String, Long>> checkpoints = new ArrayList<>();
      for (; commits < (long) COMMITS * sample / SAMPLES; commits++) {
        long records = stock.change(RECORDS_PER_COMMIT);
        process.await("a commit", () -> head.records() == records);
        checkpoints.add(Footprint.ofCheckpoints(folder));
      }
      Footprint footprint = Footprint.measure(folder, warehouse, LOGS, process.pid(), checkpoints);
      System.out.println(footprint.values());
      samples.add(footprint);
    }
    LOGS.forEach(log -> checkSwept(warehouse, log, began));
    return samples;
  }

  /** The level is judged by the commits that the logs hold, so those must have been expiring. */
  private static void checkSwept(Warehouse warehouse, String log, Instant began) {
    Instant swept = new LogHead(warehouse.table(log)).sweptAt();
    List<Instant> times =
        warehouse.rows(log, "committed_at").stream()
            .map(row -> ((OffsetDateTime) requireNonNull(row.get(0))).toInstant())
            .toList();
    // A sweep spares the last commit, however old.
    Instant spared =
        times.stream().filter(swept::isAfter).max(Comparator.naturalOrder()).orElse(swept);
    assertThat(swept)
        .as("The last sweep of %s under load", log)
        .isAfter(began.plus(Duration.between(began, Instant.now()).dividedBy(2)));
    assertThat(Collections.min(times))
        .as("The oldest commit in %s", log)
        .isAfter(spared.minus(RETENTION.multipliedBy(2)));
  }

  private static void checkLevel(List<Footprint> samples) {
    List<Footprint> second = samples.subList(SAMPLES / 4, SAMPLES / 2);
    List<Footprint> last = samples.subList(SAMPLES * 3 / 4, SAMPLES);
    assertThat(samples.get(SAMPLES - 1).commit()).as("The last commit").isGreaterThan(COMMITS);
    // Retention is by time and sweeps rest by the clock, so the machine decides how many commits
    // are held.
    double moreHeld =
        Math.max(1, mean(last, Footprint::commitsHeld) / mean(second, Footprint::commitsHeld));
    assertSoftly(
        softly -> {
          for (String heading : samples.get(0).sizes().keySet()) {
            ToLongFunction<Footprint> size = sample -> sample.size(heading);
            double growthMax = GROWTH_MAX * (heading.matches(RETAINED_BY_TIME) ? moreHeld : 1);
            softly
                .assertThat(mean(last, size))
                .as("The last quarter's mean of \"%s\", against the second's", heading)
                .isPositive()
                .isLessThanOrEqualTo(growthMax * mean(second, size));
          }
        });
  }

  private static double mean(List<Footprint> samples, ToLongFunction<Footprint> value) {
    return samples.stream().mapToLong(value).average().orElseThrow();
  }

  private void checkIdle(RefineryProcess process, Warehouse warehouse) {
    Instant allExpired = Instant.now().plus(RETENTION.multipliedBy(2));
    for (String log : LOGS) {
      LogHead head = new LogHead(warehouse.table(log));
      process.await("retention to pass in " + log, () -> head.sweptAt().isAfter(allExpired));
    }
    assertThat(warehouse.rows("depot_raw.items"))
        .as("The raw records past their retention")
        .isEmpty();
    Map<String, Long> before = sequenceNumbers(warehouse);
    Map<CheckpointFiles, Long> firsts = new HashMap<>();
    for (String job : List.of("main", "consumers/mart")) {
      CheckpointFiles checkpoints =
          new CheckpointFiles(CheckpointFiles.of(folder).folder().resolve("depot").resolve(job));
      // A listing can fall between one checkpoint and the next.
      AtomicLong first = new AtomicLong();
      process.await(
          "a checkpoint of " + job, () -> first.updateAndGet(unused -> checkpoints.newest()) > 0);
      firsts.put(checkpoints, first.get());
    }
    firsts.forEach(
        (checkpoints, first) ->
            process.await(
                "idle checkpoints in " + checkpoints.folder(),
                () -> checkpoints.newest() >= first + IDLE_CHECKPOINTS));
    assertThat(sequenceNumbers(warehouse))
        .as("The snapshots ever added, after idling")
        .isEqualTo(before);
    System.out.printf("Idle: no new snapshot in %d checkpoints of each job%n", IDLE_CHECKPOINTS);
  }

  /** A table's sequence number rises with each snapshot, and expiry does not lower it. */
  private static Map<String, Long> sequenceNumbers(Warehouse warehouse) {
    Map<String, Long> numbers = new TreeMap<>();
    for (String name : warehouse.tableNames()) {
      numbers.put(
          name,
          ((HasTableOperations) warehouse.table(name)).operations().current().lastSequenceNumber());
    }
    return numbers;
  }
}
