package dev.refinery.commands;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.refinery.ingest.Topics;
import dev.refinery.lake.Json;
import dev.refinery.local.ProjectBroker;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.model.stored.KafkaNames;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that read, before the first run, between two runs, and after them. */
class ReadingTest {
  private static final String PROJECT =
      """
      name: shop
      sources:
        lines:
          key: [sale, line]
          order_by: seq
          delete_when: quantity = 0
          expect: {positive: quantity >= 0}
          references: [{columns: [product], to: products}]
        products: {format: debezium-json, key: [id]}
        visits: {format: avro}
      tables:
        revenue:
          key: [product]
          versions: {1: [product, total]}
          sql: >
            SELECT p.name AS product, SUM(l.quantity * p.price) AS total
            FROM lines l LEFT JOIN products p ON l.product = p.id GROUP BY p.name
        known:
          key: [sale]
          sql: SELECT sale, product, quantity FROM lines
          references: [{columns: [product], to: products, hold: true}]
          expect: {few: {check: quantity < 5, on_fail: reject}}
      consumers:
        mart:
          reads: [revenue_v1]
          tables:
            big: {key: [product], sql: "SELECT * FROM revenue_v1 WHERE total > 20"}
      profiles:
        served: {kafka: {bootstrap.servers: "%s"}, registry: {url: "%s"}}
      """;

  private static final String EVERYTHING =
      """
      SELECT CONCAT_WS(' ', 'revenue', product, CAST(total AS STRING)) AS seen FROM revenue_v1
      UNION ALL SELECT 'big ' || product FROM shop_mart.big
      UNION ALL SELECT CONCAT_WS(' ', 'line', CAST(sale AS STRING), gift.note) FROM lines
      UNION ALL SELECT 'visit ' || CAST(page + referrer AS STRING) FROM visits WHERE referrer > 0
      UNION ALL SELECT CONCAT_WS(' ', action, rule, CAST(_kafka_offset AS STRING))
        FROM shop_audit.rejects
      UNION ALL SELECT 'known ' || CAST(sale AS STRING) FROM known
      UNION ALL SELECT 'orphan in ' || child FROM shop_audit.orphans
      UNION ALL SELECT 'raw ' || CAST(COUNT(*) AS STRING) FROM shop_raw.visits
      """;

  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  @TempDir Path folder;
  private TestRefinery refinery;

  @Test
  void freshGivesWhatTheNextRunWillAndThePastStaysReadable() throws Exception {
    refinery = new TestRefinery(folder);
    Path state = folder.resolve(".refinery");
    try (ProjectBroker broker = ProjectBroker.own(state.resolve("kafka"), state.resolve("log"));
        EmbeddedRegistry registry = EmbeddedRegistry.start(state.resolve("registry"))) {
      register(registry, "page");
      register(registry, "page", "referrer");
      String address = broker.bootstrapServers();
      refinery.write("refinery.yaml", PROJECT.formatted(address, registry.url()));
      Topics.ensure(
          Map.of("bootstrap.servers", address), ProjectReader.read(folder, Map.of(), null));
      send(
          address, "lines", line(1, 5, 1, 2), line(2, 5, 2, 1), line(3, 5, 1, 0), line(4, 5, 2, 4));
      send(address, "lines", line(5, 5, 1, -1));
      send(address, "products", product(1, "mug", 3), product(2, "jug", 10));
      send(address, "visits", "\0\0\0\0\1\2");

      // This joins the broker that another command has, as it does beside `run --follow`.
      assertThat(rows("SELECT * FROM revenue", "--fresh")).containsExactly("jug,50", "mug,6");
      assertThat(folder.resolve(".refinery/logs/query.log"))
          .content()
          .doesNotContain("Some data might be lost");
      assertThat(state.resolve("warehouse")).doesNotExist();
      refinery.call("run", "--profile=served").succeeded();

      // Late for a row and for a delete, a correction with a new field, a tombstone, a reject.
      send(address, "lines", line(1, 4, 1, 99), line(3, 4, 1, 99));
      send(address, "lines", line(2, 6, 1, 5).replace("}", ", \"gift\": {\"note\": \"hi\"}}"));
      send(address, "lines", "{\"sale\": 4, \"line\": 1}|", line(6, 1, 1, -2), line(7, 1, 3, 1));
      send(address, "lines", line(8, 1, 9, 1));
      send(address, "products", product(1, UNAVAILABLE, 4), product(3, UNAVAILABLE, 7));
      send(address, "visits", "\0\0\0\0\2\4\6");
    }
    Map<Path, Long> files = filesOf(state.resolve("warehouse"));
    List<String> fresh = rows(EVERYTHING, "--fresh");
    assertThat(filesOf(state.resolve("warehouse"))).isEqualTo(files);
    assertThat(fresh)
        .containsExactlyInAnyOrder(
            "revenue mug 28",
            "revenue 7",
            "big mug",
            "line 1",
            "line 2 hi",
            "line 7",
            "line 8",
            "known 1",
            "known 7",
            "orphan in lines",
            "orphan in known",
            "reject few",
            "visit 5",
            "reject positive 4",
            "reject positive 9",
            "warn unavailable 3",
            "raw 2");

    String before = Instant.now().toString();
    refinery.call("run").succeeded();
    assertThat(rows(EVERYTHING)).isEqualTo(fresh);
    assertThat(
            rows(
                "SELECT product, r.total, l.total FROM revenue_v1 r LEFT JOIN shop_mart.big l USING"
                    + " (product)",
                "--as-of=" + before))
        .containsExactly("jug,50,50", "mug,6,");
    assertGets();
  }

  private void assertGets() {
    assertThat(refinery.call("get", "lines", "2", "1", "--format", "jsonl").succeeded().out())
        .startsWith("{\"sale\":2,\"line\":1,\"seq\":6,")
        .hasLineCount(1);
    assertThat(refinery.call("get", "revenue", "NULL").succeeded().out())
        .isEqualTo("product  total\nNULL         7\n");
    for (String table : List.of("shop_mart.big", "big")) {
      assertThat(refinery.call("get", table, "mug", "--format=csv").succeeded().out())
          .isEqualTo("product,total\r\nmug,28\r\n");
    }
    assertRefused(1, "no row for the key (sale = 4, line = 1)", "get", "lines", "4", "1");
    assertRefused(1, "no row for the key (id = -5)", "get", "products", "-5");
    assertRefused(1, "no row for the key (product = NULL)", "get", "revenue", "NULL", "--null=");
    assertRefused(2, "(sale, line), so give 2 values, not 1", "get", "lines", "4");
    assertRefused(2, "shop.visits has no key", "get", "visits", "1");
    assertRefused(2, "Did you mean \"lines\"?", "get", "line", "1");
  }

  @Test
  void noStatementButASelectIsTried() {
    refinery = new TestRefinery(folder).write("refinery.yaml", "name: shop\nsources: {t: {}}");
    for (String sql :
        List.of(
            "INSERT INTO t VALUES (1)",
            "insert overwrite t SELECT * FROM t",
            "/* SELECT */ UPDATE t SET id = 1",
            "DELETE FROM nowhere",
            "MERGE INTO t USING t ON TRUE WHEN MATCHED THEN DELETE",
            "TRUNCATE TABLE t",
            "CREATE TABLE u AS SELECT * FROM t",
            "REPLACE TABLE t AS SELECT 1",
            "CREATE FUNCTION f AS 'F' USING JAR 'f.jar'",
            "ALTER TABLE t RENAME TO u",
            "DROP DATABASE shop CASCADE",
            "CALL sys.expire_snapshots('t')",
            "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT 1; END",
            "COMPILE PLAN 'plan.json' FOR INSERT INTO t SELECT 1",
            "ADD JAR 'f.jar'",
            "SET 'a' = 'b'",
            "")) {
      assertRefused(2, "only reads", "query", sql);
      assertRefused(2, "only reads", "query", "--fresh", sql);
    }
    assertRefused(2, "not both", "query", "--fresh", "--as-of=1", "SELECT 1");
  }

  private void assertRefused(int status, String message, String... call) {
    Result result = refinery.call(call);
    assertThat(result.err()).as("%s", List.of(call)).contains(message);
    assertThat(result.status()).as("%s", List.of(call)).isEqualTo(status);
    assertThat(result.out()).isEmpty();
  }

  private List<String> rows(String sql, String... options) {
    String[] call =
        Stream.concat(Stream.of("query", "--format=csv", sql), Stream.of(options))
            .toArray(String[]::new);
    return refinery.call(call).succeeded().out().lines().skip(1).sorted().toList();
  }

  private static String line(int sale, int seq, int product, int quantity) {
    return "{\"sale\": %d, \"line\": 1, \"seq\": %d, \"product\": %d, \"quantity\": %d}"
        .formatted(sale, seq, product, quantity);
  }

  private static String product(int id, String name, int price) {
    return "{\"op\": \"u\", \"after\": {\"id\": %d, \"name\": \"%s\", \"price\": %d}}"
        .formatted(id, name, price);
  }

  /** A record that ends in a bar is a tombstone for the key before it. */
  private static void send(String broker, String source, String... records) {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker), new StringSerializer(), new StringSerializer())) {
      for (String record : records) {
        String topic = KafkaNames.sourceTopic("shop", source);
        Futures.getUnchecked(
            producer.send(
                record.endsWith("|")
                    ? new ProducerRecord<>(topic, record.replace("|", ""), null)
                    : new ProducerRecord<>(topic, record)));
      }
    }
  }

  private static void register(EmbeddedRegistry registry, String... fields) throws Exception {
    String schema =
        Stream.of(fields)
            .map("{\"name\": \"%s\", \"type\": \"long\"}"::formatted)
            .collect(
                joining(",", "{\"type\": \"record\", \"name\": \"Visit\", \"fields\": [", "]}"));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(registry.url() + "/subjects/visits/versions"))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(Map.of("schema", schema))))
            .build();
    HttpResponse<String> answer =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
  }

  private static Map<Path, Long> filesOf(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.collect(Collectors.toMap(file -> file, file -> file.toFile().lastModified()));
    }
  }
}
