package dev.refinery.ingest.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import dev.refinery.ingest.Topics;
import dev.refinery.local.EmbeddedKafka;
import dev.refinery.model.Advice;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.servers.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real broker, and the real PostgreSQL that a subclass starts. The rows are what the topic's
 * records add up to.
 */
abstract class CaptureRig {
  private static EmbeddedKafka broker;
  static PostgresServer server;
  static Map<String, String> kafka;
  private static int projects;

  @TempDir Path folder;
  final List<String> news = new ArrayList<>();
  final List<Advice> advice = new ArrayList<>();
  List<String> storedKey;
  String name;
  Project project;

  @BeforeAll
  static void startBroker(@TempDir Path data) throws IOException {
    broker = EmbeddedKafka.start(data, data.resolve("kafka.log"));
    kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
  }

  @AfterAll
  static void stopServers() throws IOException {
    broker.close();
    server.close();
  }

  @BeforeEach
  void createTable() throws Exception {
    name = "shop" + ++projects;
    execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active",
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public",
        "CREATE TABLE items (id int PRIMARY KEY, note text DEFAULT 'none')",
        "INSERT INTO items VALUES (1, 'a'), (2, NULL)");
    define("items");
  }

  void assertRefused(String reason) {
    assertThatThrownBy(this::capture)
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(
            RefineryException.class,
            e -> {
              assertThat(e.mayPass()).isFalse();
              assertThat(Throwables.getStackTraceAsString(e))
                  .doesNotContain(PostgresServer.PASSWORD);
            });
  }

  void define(String table) throws IOException {
    define(server.url("postgres"), "table: '" + table.replace("'", "''") + "'}");
  }

  void define(String url, String rest) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        "name: %s\nsources: {items: {postgres: {url: '%s', %s}}".formatted(name, url, rest));
    project = ProjectReader.read(folder, Map.of(), null);
    Topics.ensure(kafka, project);
  }

  TableCapture open() {
    return TableCapture.open(
        project, project.sources().get(0), kafka, news::add, advice::add, key -> storedKey = key);
  }

  long capture() throws InterruptedException {
    try (TableCapture capture = open()) {
      while (!capture.isCaughtUp()) {
        capture.poll();
      }
      return capture.records();
    }
  }

  void await(TableCapture capture, String column, String... expected) throws Exception {
    do {
      long before = capture.records();
      while (capture.records() == before) {
        capture.poll();
      }
    } while (!values(column).equals(List.of(expected)));
  }

  static void execute(String... statements) throws SQLException {
    try (Connection connection = server.connect("postgres");
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Each row's id, and the column as JSON. */
  List<String> values(String column) throws IOException {
    return rows().values().stream().map(row -> row.get("id") + " " + row.path(column)).toList();
  }

  Map<Integer, JsonNode> rows() throws IOException {
    Map<Integer, JsonNode> rows = new TreeMap<>();
    for (ConsumerRecord<byte[], byte[]> record : records()) {
      JsonNode change = new ObjectMapper().readTree(record.value()).get("payload");
      switch (change.get("op").asText()) {
        case "t" -> rows.clear();
        case "d" -> rows.remove(change.at("/before/id").asInt());
        default -> rows.put(change.at("/after/id").asInt(), change.get("after"));
      }
    }
    return rows;
  }

  List<ConsumerRecord<byte[], byte[]>> records() {
    Map<String, Object> settings = new HashMap<>(kafka);
    settings.put("isolation.level", "read_committed");
    settings.put("fetch.max.wait.ms", 10);
    TopicPartition partition = new TopicPartition(name + ".raw.items", 0);
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(20)).forEach(records::add);
      }
    }
    return records;
  }
}
