package dev.refinery.chaos;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.consumers.jdbc.JdbcRows;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.property.Workload;
import dev.refinery.servers.PostgresServer;
import dev.refinery.servers.RedisServer;
import dev.refinery.testing.Python;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;

/** Consumers' destinations, through a kill in mid-commit, with one of them slow and one dead. */
@Tag("servers")
class ServingIT {
  private static final String PROFILE = "--profile=" + Workload.PROFILE;
  private static final String MART = "postgres";

  /** The consumer {@code hourly} cannot deliver while this database does not exist. */
  private static final String SPARE = "spare";

  private static final String FACTS = "SELECT id, product, total FROM fact_sales";
  private static final String ORPHANS =
      "SELECT count(*) FROM fact_sales WHERE product NOT IN (SELECT id FROM dim_product)";
  private static final String IN_MID_COMMIT =
      "SELECT 1 FROM pg_stat_activity WHERE application_name = 'refinery' AND wait_event_type ="
          + " 'Lock'";

  @TempDir Path folder;
  private PostgresServer server;
  private Jedis redis;
  private List<String> kafka;
  private SalesLedger ledger;
  private TestRefinery refinery;
  private volatile boolean polling = true;

  @Test
  void everyDestinationEndsEqualToTheBatchAnswerAndNoFactLacksItsDimension() throws Exception {
    try (PostgresServer started = new PostgresServer();
        RedisServer features = new RedisServer();
        Jedis client = new Jedis(URI.create(features.url()));
        EmbeddedRegistry registry = EmbeddedRegistry.start(folder.resolve("registry"));
        Broker broker = new Broker(folder.resolve("broker"));
        SalesLedger changes = new SalesLedger(broker.address());
        TestRefinery project = new TestRefinery(folder.resolve("project"))) {
      server = started;
      ledger = changes;
      refinery = project;
      redis = client;
      kafka = List.of(broker.address(), registry.url());
      define(broker, registry, features);
      ledger.change(400);
      List<String> atFirst = ledger.products();

      CompletableFuture<Set<String>> orphans;
      try (RefineryProcess run = RefineryProcess.start(refinery.folder(), "run", "--follow")) {
        run.await("the first load", () -> isLoaded(MART, "fact_sales"));
        orphans =
            CompletableFuture.supplyAsync(this::pollOrphans, task -> new Thread(task).start());
        run.await("hourly to fail", () -> run.output().contains("to hourly (jdbc): "));
        for (int commit = 0; commit < 3; commit++) {
          ledger.change(60);
          run.await("the mart", () -> rows(MART, FACTS).equals(ledger.facts()));
        }
        killInMidCommit(run);
      }

      ledger.change(100);
      TestRefinery.Running run = refinery.follow(PROFILE).awaitFollowing();
      run.await(() -> run.output().contains("to hourly (jdbc): "));
      execute("CREATE DATABASE " + SPARE);
      run.await(() -> isLoaded(SPARE, "names") && rows(MART, FACTS).equals(ledger.facts()));
      run.await(() -> exported("brisk").equals(ledger.products()));
      run.stop().succeeded();
      assertDelivered();
      assertThat(rows(SPARE, "SELECT * FROM names"))
          .as("Within the hour, after:%n%s", run.output())
          .isEqualTo(atFirst);

      redis.flushAll();
      execute("DROP DATABASE " + SPARE + " WITH (FORCE)");
      ledger.change(100);
      TestRefinery.Result result = refinery.call("run", PROFILE);
      assertThat(result.status()).as(result.err()).isOne();
      assertThat(result.err().lines().filter(line -> line.startsWith("error: ")))
          .singleElement()
          .asString()
          .contains("to hourly (jdbc): ", "\"spare\" does not exist");
      assertDelivered();
      assertThat(exported("names")).isEqualTo(ledger.products()).isNotEqualTo(atFirst);

      polling = false;
      assertThat(orphans.join()).as("The counts of facts without a product").containsExactly("0");
    } finally {
      polling = false;
    }
  }

  private void define(Broker broker, EmbeddedRegistry registry, RedisServer features) {
    refinery.write(
        "refinery.yaml",
        """
        name: shop
        commit_every: 500ms
        sources:
          products: {key: [id]}
          sales: {key: [id]}
        consumers:
          mart:
            to:
              - {type: jdbc, url: "%s"}
              - {type: redis, url: "%s"}
              - {type: kafka}
              - {type: files, format: jsonl, mode: changes}
            tables:
              dim_product: {key: [id], sql: "SELECT id, name FROM products"}
              fact_sales:
                key: [id]
                sql: >
                  SELECT s.id, s.product, s.quantity * p.price AS total
                  FROM sales s JOIN products p ON p.id = s.product
          hourly:
            every: 1h
            to: [{type: jdbc, url: "%s"}, {type: files, format: jsonl, mode: changes}]
            tables: {names: {key: [id], sql: "SELECT id, name FROM products"}}
          often:
            every: 1s
            to: [{type: files, format: jsonl, mode: changes}]
            tables: {brisk: {key: [id], sql: "SELECT id, name FROM products"}}
        profiles:
          %s: {kafka: {bootstrap.servers: "%s"}, registry: {url: "%s"}, flink: {parallelism.default: 2}}
        """
            .formatted(
                server.url(MART),
                features.url(),
                server.url(SPARE),
                Workload.PROFILE,
                broker.address(),
                registry.url()));
  }

  /** The lock stops a delivery between the dimension and the facts, and lets readers pass. */
  private void killInMidCommit(RefineryProcess run) throws SQLException {
    try (Connection blocker = server.connect(MART);
        Statement statement = blocker.createStatement()) {
      blocker.setAutoCommit(false);
      statement.execute("LOCK TABLE fact_sales IN SHARE MODE");
      ledger.change(60);
      run.await("a half-written commit", () -> !rows(MART, IN_MID_COMMIT).isEmpty());
      ledger.change(60);
      run.await(
          "the other destinations to go on",
          () ->
              exported("fact_sales").equals(ledger.facts())
                  && exported("brisk").equals(ledger.products()));
      assertThat(rows(MART, IN_MID_COMMIT)).isNotEmpty();
      assertThat(rows(MART, FACTS)).isNotEqualTo(ledger.facts());
      redis.clientPause(Duration.ofHours(1).toMillis(), ClientPauseMode.WRITE);
      ledger.change(60);
      run.await(
          "a write that Redis holds", () -> redis.info("clients").contains("blocked_clients:1"));
      run.kill();
      redis.clientUnpause();
    }
  }

  private void assertDelivered() {
    assertThat(rows(MART, "SELECT id, name FROM dim_product")).isEqualTo(ledger.products());
    assertThat(rows(MART, FACTS)).hasSizeGreaterThan(50).isEqualTo(ledger.facts());
    assertThat(exported("dim_product")).isEqualTo(ledger.products());
    assertThat(exported("fact_sales")).isEqualTo(ledger.facts());
    assertThat(inRedis("dim_product", "id", "name")).isEqualTo(ledger.products());
    assertThat(inRedis("fact_sales", "id", "product", "total")).isEqualTo(ledger.facts());
    assertThat(inTopic("fact_sales")).isEqualTo(ledger.facts());
  }

  private List<String> inRedis(String table, String... columns) {
    return redis.keys("shop:mart:" + table + ":*").stream()
        .map(key -> String.join("|", redis.hmget(key, columns)))
        .sorted()
        .toList();
  }

  private List<String> inTopic(String table) {
    List<String> arguments =
        Stream.concat(kafka.stream(), Stream.of("shop_mart." + table)).toList();
    return Python.run("fold_topic.py", arguments)
        .lines()
        .map(line -> line.substring(line.indexOf('}') + 1))
        // What is left of the row's JSON is its values.
        .map(row -> row.replaceAll("\"\\w+\": |[{}\"]", "").strip().replace(", ", "|"))
        .sorted()
        .toList();
  }

  private Set<String> pollOrphans() {
    Set<String> counts = new HashSet<>();
    try (Connection reader = server.connect(MART)) {
      while (polling) {
        counts.addAll(JdbcRows.of(reader, ORPHANS));
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return counts;
  }

  /** Folds the changes that the table's manifest lists. */
  private List<String> exported(String table) {
    Path export = refinery.folder().resolve("export").resolve(table);
    List<String> rows = new ArrayList<>();
    if (Files.notExists(export.resolve("manifest.json"))) {
      return rows;
    }
    ObjectMapper json = new ObjectMapper();
    try {
      for (JsonNode file : json.readTree(export.resolve("manifest.json").toFile()).get("files")) {
        for (String line : Files.readAllLines(export.resolve(file.asText()))) {
          JsonNode change = json.readTree(line);
          String row = change.valueStream().skip(2).map(JsonNode::asText).collect(joining("|"));
          boolean insert = change.get("_change").asText().equals("insert");
          assertThat(insert ? rows.add(row) : rows.remove(row)).as(line).isTrue();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows.stream().sorted().toList();
  }

  private boolean isLoaded(String database, String table) {
    return !rows(database, "SELECT 1 FROM pg_tables WHERE tablename = '" + table + "'").isEmpty();
  }

  private void execute(String sql) throws SQLException {
    try (Connection connection = server.connect(MART);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private List<String> rows(String database, String sql) {
    try (Connection connection = server.connect(database)) {
      return JdbcRows.of(connection, sql).stream().sorted().toList();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
