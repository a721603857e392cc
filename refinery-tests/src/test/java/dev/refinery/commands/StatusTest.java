package dev.refinery.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
  private static final String PROJECT =
      """
      name: shop
      commit_every: 200ms
      tables:
        sales:
          key: [id]
          sql: SELECT id, buyer, note, shipped, orders.address.zip AS zip FROM orders
          references: [{columns: [buyer], to: buyers, hold: true}]
        coloured: {sql: SELECT colour FROM buyers}
      consumers:
        hourly:
          every: 1h
          tables:
            late: {sql: SELECT id FROM sales, expect: {small: id < 100}}
        untouched:
          tables:
            names: {sql: SELECT name FROM buyers}
      sources:
        buyers: {files: buyers/*.csv, key: [id]}
        orders: {files: orders/*.jsonl, key: [id], expect: {priced: price >= 0}}
      """;

  /** A source that the run does not know, so that its records stay where they are. */
  private static final String UNREAD = "  clicks: {topic: clicks}\n";

  @TempDir Path folder;

  @Test
  void aProjectThatNeverRanIsDescribedAndLeftAsItIs() throws Exception {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write("refinery.yaml", PROJECT).write("buyers/1.csv", "id,name\n1,Ann\n");

      assertThat(refinery.call("status").succeeded().out())
          .containsPattern("shop.buyers +- +- +1 file\n");
      Result check = refinery.call("status", "--check");
      assertThat(check.status()).isEqualTo(1);
      assertThat(check.out())
          .isEqualTo("not_built: Nothing has been committed yet. Start with: refinery run\n");
      assertThat(refinery.kept()).isEmpty();

      assertThat(refinery.call("status", "--ignore", "lagg").status()).isEqualTo(2);
      assertThat(refinery.call("status", "--max-lag", "soon").status()).isEqualTo(2);
    }
  }

  @Test
  void whatASupervisorHasRecordedIsAProblemOnOneLine() {
    try (TestRefinery refinery = new TestRefinery(folder);
        Lake lake =
            new LakeAddress(EmbeddedCatalog.properties(folder.resolve(".refinery"))).open()) {
      refinery.write("refinery.yaml", PROJECT);
      TableName log = TableName.commits("shop", "hourly");
      CommitLog.ensure(lake, log).claim(ControlChannel.DEPLOYED + "1");
      ControlChannel.post(
          lake, log, ControlChannel.PROBLEMS, new String[] {"Consumer hourly: no\nspace"});

      Result check = refinery.call("status", "--check", "--ignore", "not_built");

      assertThat(check.status()).isEqualTo(1);
      assertThat(check.out()).isEqualTo("failing: Consumer hourly: no\\nspace\n");
    }
  }

  @Test
  void aPausedTableOrAFailedRunIsAProblemUntilOneSucceeds() {
    String project =
        """
        name: shop
        sources: {buyers: {files: buyers.csv}}
        tables: {shared: {key: [%s], sql: "SELECT id, town FROM buyers"}}
        consumers: {mart: {tables: {own: {key: [%s], sql: "SELECT id, town FROM shared"}}}}
        """;
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write("buyers.csv", "id,town\n1,Ely\n2,Ely\n");
      for (List<String> keys : List.of(List.of("town", "id"), List.of("id", "town"))) {
        refinery.write("refinery.yaml", project.formatted(keys.toArray()));
        assertThat(refinery.call("run").status()).isEqualTo(1);

        Result check = refinery.call("status", "--check", "--ignore", "paused:mart");
        assertThat(check.status()).isEqualTo(1);
        assertThat(check.out())
            .startsWith("paused: ")
            .contains(keys.get(0).equals("town") ? "shop.shared" : "shop_mart.own", "Ely")
            .hasLineCount(1);
      }

      refinery.write(
          "refinery.yaml",
          project
              .formatted("id", "id")
              .replace("buyers.csv", "buyers.csv, expect: {few: {check: id < 2, on_fail: fail}}"));
      assertThat(refinery.call("run").status()).isEqualTo(1);
      assertThat(refinery.call("status", "--check").out())
          .startsWith("paused: ")
          .contains("fails the rule few");

      refinery.write("refinery.yaml", project.formatted("id", "id"));
      refinery.call("run").succeeded();
      assertThat(refinery.call("status", "--check").succeeded().out()).contains("Healthy.");
    }
  }

  @Test
  void serversThatNeverAnswerAreNamedWithoutTheirSecrets() throws Exception {
    try (TestRefinery refinery = new TestRefinery(folder);
        ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"))) {
      refinery.write(
          "refinery.yaml",
          PROJECT
              + """
              profiles:
                away:
                  kafka: {bootstrap.servers: "127.0.0.1:%d"}
                  catalog: {type: rest, uri: "http://127.0.0.1:%<d", token: open-sesame}
              """
                  .formatted(silent.getLocalPort()));

      Result result = refinery.call("status", "--profile", "away", "--json", "--timeout", "500ms");

      assertThat(result.status()).isEqualTo(1);
      assertThat(problems(Json.read(result.out(), JsonNode.class)))
          .containsExactly("unreachable catalog", "unreachable kafka");
      assertThat(result.out() + result.err()).doesNotContain("open-sesame");
      refuseTheCatalogsClient(silent);
    }
  }

  /** It is still waiting, and would otherwise try again once the port is no longer this test's. */
  private static void refuseTheCatalogsClient(ServerSocket server) throws IOException {
    server.setSoTimeout((int) Duration.ofMinutes(3).toMillis());
    while (true) {
      try (Socket client = server.accept()) {
        BufferedReader request =
            new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
        if (request.read() == 'G') {
          request.lines().takeWhile(line -> !line.isEmpty()).forEach(line -> {});
          client
              .getOutputStream()
              .write("HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
          return;
        }
      } catch (SocketException reset) {
        // One of Kafka's client, which has closed.
      }
    }
  }

  @Test
  void itAccountsForEveryTableBesideARunAndAfterIt() throws Exception {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write("refinery.yaml", PROJECT).write("buyers/1.csv", "id,name\n1,Ann\n");
      refinery.write(
          "orders/1.jsonl",
          IntStream.rangeClosed(1, 120).mapToObj(StatusTest::order).collect(joining()));
      TestRefinery.Running run = refinery.follow().awaitFollowing();
      try (Lake lake =
          new LakeAddress(EmbeddedCatalog.properties(folder.resolve(".refinery"))).open()) {
        run.await(
            () ->
                Stream.of("hourly", "untouched")
                    .allMatch(
                        job -> CommitLog.last(lake, TableName.commits("shop", job)).isPresent()));
        refinery.write(
            "orders/.2.jsonl",
            """
            {"id": 121, "buyer": 1, "price": 1, "address": {"city": "Oslo"}}
            {"id": 122, "buyer": 1, "price": -1, "address": {"city": "\u009b2J\u202e%s"}}
            """
                .formatted("x".repeat(1000)));
        Files.move(folder.resolve("orders/.2.jsonl"), folder.resolve("orders/2.jsonl"));
        run.await(
            () ->
                CommitLog.last(lake, TableName.commits("shop")).orElseThrow().offsets().records()
                    == 123);
      }
      String profile = "profiles: {same: {kafka: {bootstrap.servers: \"" + run.broker() + "\"}}}\n";
      refinery.write("refinery.yaml", PROJECT + UNREAD + profile);
      produceClicks(run.broker());
      refinery.write("buyers/.2.csv", "id,name\nnone,Bob\n");
      Files.setLastModifiedTime(folder.resolve("buyers/.2.csv"), FileTime.fromMillis(0));
      Files.move(folder.resolve("buyers/.2.csv"), folder.resolve("buyers/2.csv"));

      JsonNode beside = json(refinery.call("status", "--json"));
      assertTables(beside);
      assertJobs(beside);
      assertThat(table(beside, "shop.clicks").at("/source/lag_records").asLong()).isEqualTo(1200);

      JsonNode asked =
          json(refinery.call("status", "--json", "--profile", "same", "--timeout", "3m"));
      assertThat(asked.get("tables").findValuesAsText("lag_records"))
          .containsExactly("0", "0", "1200");
      assertThat(asked.get("tables").findValuesAsText("lag_exact"))
          .containsExactly("true", "true", "false");
      assertThat(asked.get("tables").findValuesAsText("lag_files"))
          .containsExactly("1", "0", "null");
      run.stop();

      assertThresholds(refinery);
    }
  }

  /** Ten are held, twenty are rejected, and the last twenty have not been shipped. */
  private static String order(int id) {
    return """
    {"id": %d, "buyer": %d, "price": %d, "note": "n", "unused": 1, "shipped": %s, "address": {"zip": 5, "city": "Oslo"}}
    """
        .formatted(id, id <= 10 ? 9 : 1, id > 10 && id <= 30 ? -1 : 1, id <= 100 ? "true" : "null");
  }

  private static void produceClicks(String broker) throws Exception {
    Map<String, Object> settings = Map.of("bootstrap.servers", broker);
    try (Admin admin = Admin.create(settings);
        KafkaProducer<String, String> producer =
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      admin.createTopics(List.of(new NewTopic("clicks", 1, (short) 1))).all().get();
      producer.send(new ProducerRecord<>("clicks", "{}")).get();
      IntStream.range(1, 1200).forEach(i -> producer.send(new ProducerRecord<>("clicks", "{}")));
    }
  }

  private static void assertTables(JsonNode status) {
    assertThat(problems(status))
        .containsExactly(
            "not_built phase 1",
            "waiting shop.coloured",
            "refused shop.buyers",
            "rejects shop.orders",
            "stopped_column shop.orders.note",
            "stopped_column shop.orders.address.zip");
    assertThat(table(status, "shop.coloured").at("/waits_for/0").asText())
        .startsWith("the column \"colour\"");

    assertThat(status.at("/problems/2/message").asText())
        .startsWith("shop.buyers cannot land buyers/2.csv: row 1 (line 2): ")
        .contains("bad_records: reject");
    JsonNode orders = table(status, "shop.orders");
    assertThat(orders.get("rows").asLong()).isEqualTo(101);
    assertThat(orders.at("/rejects/0/rule").asText()).isEqualTo("priced");
    assertThat(orders.at("/rejects/0/count").asLong()).isEqualTo(21);
    assertThat(orders.at("/rejects/0/position").asText()).isEqualTo("orders/2.jsonl, row 2");
    assertThat(orders.at("/rejects/0/payload").asText())
        .startsWith("{\"id\": 122")
        .contains("\\u009b2J\\u202exxx")
        .hasSizeLessThan(500);

    JsonNode sales = table(status, "shop.sales");
    assertThat(sales.get("rows").asLong()).isEqualTo(91);
    assertThat(sales.get("held_rows").asLong()).isEqualTo(10);
    assertThat(sales.get("orphans").toString())
        .isEqualTo(
            "[{\"parent\":\"buyers\",\"keys\":1,\"rows\":10,\"held\":true,\"sample_key\":\"9\"}]");
    assertThat(sales.get("reads").toString()).isEqualTo("[\"shop.buyers\",\"shop.orders\"]");
    assertThat(table(status, "shop_hourly.late").at("/rejects/0/count").asLong()).isEqualTo(21);

    assertThat(status.get("commits"))
        .filteredOn(commit -> commit.at("/records/orders").asLong() > 0)
        .extracting(commit -> commit.at("/rejected/orders").asLong())
        .satisfies(
            counts -> assertThat(counts.stream().mapToLong(Long::longValue).sum()).isEqualTo(21));
  }

  private static void assertJobs(JsonNode status) {
    assertThat(status.get("jobs"))
        .extracting(
            job -> job.get("name").asText(),
            job -> job.get("commits_behind").asLong() > 0,
            job -> job.hasNonNull("rests_until"))
        .containsExactly(
            tuple("phase 1", false, false),
            tuple("hourly", true, true),
            tuple("untouched", false, false));
  }

  private void assertThresholds(TestRefinery refinery) throws IOException {
    String mended = PROJECT.replaceFirst("  coloured.*\n", "");
    Map<Path, FileTime> before = stateFiles();

    refinery.write("refinery.yaml", mended).write("buyers/2.csv", "id,name\n2,Bob\n");
    assertThat(
            refinery
                .call("status", "--check", "--window", "0s", "--ignore", "stopped_column")
                .succeeded()
                .out())
        .isEqualTo("Healthy.\n");
    assertThat(stateFiles())
        .as("No broker starts after a run that has caught up")
        .isEqualTo(before);

    refinery.write("refinery.yaml", mended.replace("every: 1h", "every: 100ms") + UNREAD);
    Result strict =
        refinery.call(
            "status",
            "--check",
            "--json",
            "--max-lag",
            "0s",
            "--max-orphans",
            "9",
            "--max-age",
            "1h",
            "--ignore",
            "stopped_column:shop.orders.note");
    assertThat(problems(json(strict)))
        .containsExactly(
            "not_built phase 1",
            "lag hourly",
            "lag shop.buyers",
            "lag shop.clicks",
            "stale shop.clicks",
            "rejects shop.orders",
            "orphans shop.sales",
            "stopped_column shop.orders.address.zip");
    // To count the clicks it has started the broker, which keeps books of its own.
    Predicate<Path> data =
        file ->
            !file.startsWith(folder.resolve(".refinery/kafka"))
                || file.toString().matches(".*/(shop\\.|clicks)[^/]*/\\d+\\.log");
    assertThat(Maps.filterKeys(stateFiles(), data::test))
        .isEqualTo(Maps.filterKeys(before, data::test));

    Files.move(folder.resolve(".refinery/kafka"), folder.resolve("lost"));
    Result lost = refinery.call("status", "--check");
    assertThat(lost.out())
        .contains("gap: There is a gap in source orders: its topic shop.raw.orders is gone.");
  }

  private Map<Path, FileTime> stateFiles() throws IOException {
    Map<Path, FileTime> times = new HashMap<>();
    Path state = folder.resolve(".refinery");
    try (Stream<Path> files = Files.walk(state)) {
      for (Path file : files.filter(path -> !path.startsWith(state.resolve("logs"))).toList()) {
        times.put(file, Files.getLastModifiedTime(file));
      }
    }
    return times;
  }

  /** Of a call that found a waiting table, or a problem under {@code --check}. */
  private static JsonNode json(Result result) {
    assertThat(result.status()).as(result.err()).isEqualTo(1);
    assertThat(result.out()).as(result.err()).isNotEmpty();
    return Json.read(result.out(), JsonNode.class);
  }

  private static List<String> problems(JsonNode status) {
    return Streams.stream(status.get("problems"))
        .map(problem -> problem.get("kind").asText() + " " + problem.get("subject").asText())
        .toList();
  }

  private static JsonNode table(JsonNode status, String name) {
    return Streams.stream(status.get("tables"))
        .filter(table -> table.get("name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
