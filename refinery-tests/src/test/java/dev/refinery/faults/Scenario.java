package dev.refinery.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.TestRefinery.Running;
import dev.refinery.testing.Warehouse;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One test's project, on a broker that all tests share.
 *
 * <p>A record of {@code items} is written as its id, kind and n, such as {@code "1 a 10"}, and a
 * row as its values in the same way. A table's name leaves out the project, as in {@code totals},
 * {@code raw.items} or {@code mart.doubled}.
 */
final class Scenario implements BeforeEachCallback, AfterEachCallback {
  static final String TOTALS =
      """
      tables:
        totals: {key: [kind], sql: "SELECT kind, SUM(n) AS total FROM items GROUP BY kind"}
      """;
  static final String ITEMS_AND_TOTALS = "sources: {items: {key: [id]}}\n" + TOTALS;
  static final String MART =
      """
      consumers:
        mart:
          to: [{type: iceberg}]
          tables:
            doubled: {key: [kind], sql: "SELECT kind, 2 * total AS twice FROM totals"}
      """;
  static final String PROFILE = "--profile=test";

  private static final Duration PATIENCE = Duration.ofMinutes(4);
  private static final AtomicInteger PROJECTS = new AtomicInteger();

  private final String name = "shop" + PROJECTS.incrementAndGet();
  private final Map<String, String> flink = new HashMap<>(Map.of("parallelism.default", "1"));
  private final Map<String, String> kafka = new HashMap<>();
  private final Map<String, String> registry = new HashMap<>();
  private String catalog = "";
  private Broker broker;
  private TestRefinery refinery;
  private @Nullable Warehouse warehouse;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    // With several JVMs, each class is run on its own, and only the session's store outlasts it.
    ExtensionContext.Store store =
        context.getStore(
            ExtensionContext.StoreScope.LAUNCHER_SESSION,
            ExtensionContext.Namespace.create(Scenario.class));
    broker = store.getOrComputeIfAbsent(Broker.class);
    refinery = new TestRefinery(Files.createTempDirectory("refinery-" + name));
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    refinery.close();
    if (warehouse != null) {
      warehouse.close();
    }
    // After a failure, the tables and the logs are the evidence.
    if (context.getExecutionException().isEmpty()) {
      FileUtils.deleteDirectory(folder().toFile());
    }
  }

  String name() {
    return name;
  }

  Path folder() {
    return refinery.folder();
  }

  Path state() {
    return folder().resolve(".refinery");
  }

  Broker broker() {
    return broker;
  }

  String topic() {
    return name + ".raw.items";
  }

  Scenario on(Broker own) {
    broker = own;
    return this;
  }

  Scenario flink(String key, String value) {
    flink.put(key, value);
    return this;
  }

  Scenario kafka(String key, String value) {
    kafka.put(key, value);
    return this;
  }

  Scenario registry(String key, String value) {
    registry.put(key, value);
    return this;
  }

  /**
   * Each plain run then makes one commit, which its sweep follows. Otherwise one could come before
   * the first record, and the sweep would be resting at the last.
   */
  Scenario withOneCommitPerRun() {
    return flink("execution.checkpointing.interval", "365 d");
  }

  Scenario withFaultyCatalog() {
    catalog = FaultyCatalog.profile(folder());
    return this;
  }

  /** Writes the project, and creates the topic of {@code items} so that it can be sent to. */
  Scenario define(String yaml) throws Exception {
    write(yaml);
    broker.ensureTopic(topic(), 1);
    return this;
  }

  void write(String yaml) throws IOException {
    kafka.put("bootstrap.servers", broker.address());
    String head =
        """
        name: %s
        commit_every: 500ms
        profiles:
          test:
            kafka: %s
            registry: %s
            flink: %s
            %s
        """
            .formatted(
                name,
                new ObjectMapper().writeValueAsString(kafka),
                new ObjectMapper().writeValueAsString(registry),
                new ObjectMapper().writeValueAsString(flink),
                catalog);
    refinery.write("refinery.yaml", head + yaml);
  }

  List<ProducerRecord<String, String>> records(int partition, String... items) {
    return Stream.of(items)
        .map(item -> item.split(" "))
        .map(
            fields ->
                record(
                    partition,
                    fields[0],
                    "{\"id\": %s, \"kind\": \"%s\", \"n\": %s}".formatted((Object[]) fields)))
        .toList();
  }

  void send(String... items) {
    broker.send(records(0, items));
  }

  void sendJson(int id, String json) {
    broker.send(List.of(record(0, Integer.toString(id), json)));
  }

  void sendTombstone(int id) {
    broker.send(List.of(record(0, Integer.toString(id), null)));
  }

  /** A minute old, so that a short retention takes it at its first look. */
  private ProducerRecord<String, String> record(int partition, String id, @Nullable String value) {
    long time = Instant.now().minusSeconds(60).toEpochMilli();
    return new ProducerRecord<>(topic(), partition, time, "{\"id\": " + id + "}", value);
  }

  Result call(String... words) {
    return refinery.call(ObjectArrays.concat(words, PROFILE));
  }

  /** A run that must succeed. */
  Result run() {
    return call("run").succeeded();
  }

  /** A query's rows as CSV, sorted. */
  List<String> query(String sql, String... options) {
    String[] words = {"query", "--format=csv", sql};
    Result result = call(ObjectArrays.concat(words, options, String.class)).succeeded();
    return result.out().lines().skip(1).sorted().toList();
  }

  /** A run that must succeed, and after which a query gives what it gave with --fresh before. */
  Result runAsForetold(String sql) {
    List<String> fresh = query(sql, "--fresh");
    Result run = run();
    assertThat(fresh).as("The fresh rows").isNotEmpty().isEqualTo(query(sql));
    return run;
  }

  /** A command that must exit with 1; returns its errors. */
  String failure(String... words) {
    Result result = call(words);
    assertThat(result.status())
        .as("The exit status after:%n%s%s", result.out(), result.err())
        .isOne();
    return result.err();
  }

  Running start() {
    return refinery.follow(PROFILE);
  }

  Running follow() {
    return start().awaitFollowing();
  }

  Path checkpoints() {
    return state().resolve("checkpoints");
  }

  void loseCheckpoints() throws IOException {
    assertThat(checkpoints()).isNotEmptyDirectory();
    FileUtils.deleteDirectory(checkpoints().toFile());
  }

  String qualified(String table) {
    return name + (table.contains(".") ? "_" : ".") + table;
  }

  Warehouse warehouse() {
    if (warehouse == null) {
      warehouse = new Warehouse(folder());
    }
    return warehouse;
  }

  Table table(String table) {
    return warehouse().table(qualified(table));
  }

  Path dataFolder(String table) {
    return Path.of(URI.create(table(table).location())).resolve("data");
  }

  /** Naming no columns reads all but the record's position. */
  List<String> rows(String table, String... columns) {
    if (!warehouse().has(qualified(table))) {
      return List.of();
    }
    String name = qualified(table);
    return texts(
        columns.length == 0 ? warehouse().dataRows(name) : warehouse().rows(name, columns));
  }

  List<String> rowsAt(String table, long snapshot, String... columns) {
    return texts(warehouse().rows(qualified(table), snapshot, columns));
  }

  private static List<String> texts(List<List<@Nullable Object>> rows) {
    return rows.stream()
        .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
        .sorted()
        .toList();
  }

  void assertRows(String table, String... expected) {
    assertThat(rows(table)).as(table).containsExactlyInAnyOrder(expected);
  }

  /** The raw layer has each of the first {@code count} offsets once, and no other. */
  void assertArchived(int count) {
    assertThat(rows("raw.items", "_kafka_offset"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, count).mapToObj(Integer::toString).toList());
  }

  /** Waits for the rows, and for the row of the commit log that makes them part of a whole cut. */
  void awaitRows(Running run, String table, String... expected) {
    List<String> sorted = Stream.of(expected).sorted().toList();
    String log = table.startsWith("mart.") ? "audit.commits_mart" : "audit.commits";
    await(
        run,
        () -> table + " to be " + sorted + ", not " + rows(table),
        () -> rows(table).equals(sorted) && isLogged(log, table));
  }

  private boolean isLogged(String log, String table) {
    List<LoggedCommit> commits = commits(log);
    Long head = table(table).currentSnapshot().snapshotId();
    return !commits.isEmpty()
        && head.equals(Iterables.getLast(commits).snapshots().get(qualified(table)));
  }

  static void awaitOutput(Running run, String text) {
    await(run, () -> "the words \"" + text + "\"", () -> run.output().contains(text));
  }

  static void await(Running run, Supplier<String> what, BooleanSupplier condition) {
    Instant deadline = Instant.now().plus(PATIENCE);
    run.await(() -> condition.getAsBoolean() || Instant.now().isAfter(deadline));
    assertThat(Instant.now())
        .withFailMessage(() -> "Still waiting for " + what.get() + " after:\n" + run.output())
        .isBefore(deadline);
  }

  List<LoggedCommit> commits(String log) {
    return warehouse().commits(qualified(log));
  }

  /** A job that starts over begins another epoch. */
  List<String> epochs(String log) {
    return commits(log).stream().map(LoggedCommit::epoch).distinct().toList();
  }

  /** Reads every snapshot of every table, which opens each manifest and file that it names. */
  void assertEverySnapshotIsReadable() {
    for (String table : warehouse().tableNames()) {
      for (Snapshot snapshot : warehouse().table(table).snapshots()) {
        assertThatCode(() -> warehouse().rows(table, snapshot.snapshotId()))
            .as("Snapshot %d of %s", snapshot.sequenceNumber(), table)
            .doesNotThrowAnyException();
      }
    }
  }
}
