package dev.refinery.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import dev.refinery.schemas.registry.RecentAnswers;
import dev.refinery.schemas.registry.RegistryAccess;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Running;
import dev.refinery.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What a release has stored opens whole, and goes on. {@code make_archive.py} made the archive and
 * shows its records. Never make it again to get this test to pass.
 *
 * <p>Nothing here depends on the archive's age: all of its topics had been read, and retention
 * spares the last commit.
 */
@Tag("faults")
class StoredFormatTest {
  /** Iceberg stores absolute paths. */
  private static final Path PROJECT = Path.of("/tmp/refinery-format-1");

  private static final String PRODUCTS = "id,name,price,updated_at\n";
  private static final String[] SALES = {
    "1 Ann mug 12.00", "4 Ann pot 7.00", "5 null mug 6.00", "8 Di tray 30.00"
  };
  private static final String[] TOTALS = {"mug 18.00", "pot 7.00", "tray 30.00"};

  @Test
  void format1OpensWholeAndGoesOn() throws Exception {
    try (FileChannel lock = FileChannel.open(Path.of(PROJECT + ".lock"), CREATE, WRITE)) {
      lock.lock();
      unpack();
      try (TestRefinery refinery = new TestRefinery(PROJECT);
          Warehouse warehouse = new Warehouse(PROJECT)) {
        refinery.call("verify").succeeded();

        goOn(refinery);
        assertEveryRow(warehouse);

        refinery.call("rebuild").succeeded();
        assertEveryRow(warehouse);
        assertDelivered();
        refinery.call("verify").succeeded();
      } finally {
        FileUtils.deleteDirectory(PROJECT.toFile());
      }
    }
  }

  private static void unpack() throws Exception {
    FileUtils.deleteDirectory(PROJECT.toFile());
    Files.createDirectory(PROJECT);
    Path archive =
        Path.of(Resources.getResource(StoredFormatTest.class, "format-1.tar.gz").toURI());
    Process tar =
        new ProcessBuilder("tar", "-xzf", archive.toString(), "-C", PROJECT.toString()).start();
    assertThat(tar.waitFor()).isZero();
  }

  private static void goOn(TestRefinery refinery) throws Exception {
    refinery.write(
        "data/products/2.csv",
        PRODUCTS + "1,mug,5.00,2025-02-01 00:00:00\n9,pot,7.00,2025-02-01 00:00:00\n");
    refinery.write("data/products/3.csv", PRODUCTS + "1,mug,6.00,2025-03-01 00:00:00\n");
    refinery.write("data/visits/2.jsonl", "{\"page\": \"home\", \"seconds\": 5}\n");
    Running run = refinery.follow().awaitFollowing();
    Map<String, Object> kafka = Map.of("bootstrap.servers", run.broker());
    try (var producer =
        new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer())) {
      // The first schema of the registry, then the numbers 8, 4, 2 and 3.
      producer.send(new ProducerRecord<>("shop.raw.orders", "8", "\0\0\0\0\1\20\10\4\6")).get();
      producer.send(new ProducerRecord<>("shop.raw.orders", "2", null)).get();
      producer.send(change("u", 1, "Ann")).get();
      producer.send(change("d", 2, "Bob")).get();
      producer.send(change("c", 4, "Di")).get();
    }
    String registry =
        Pattern.compile("http://\\S+")
            .matcher(run.output())
            .results()
            .findFirst()
            .orElseThrow()
            .group();
    try (RecentAnswers schemas = new RecentAnswers(RegistryAccess.at(registry))) {
      awaitTopic(run, schemas, "shop.sales", SALES);
      awaitTopic(run, schemas, "shop_mart.totals", TOTALS);
    }
    run.stop().succeeded();
  }

  private static ProducerRecord<String, String> change(String op, int id, String name) {
    String row = "{\"id\": %d, \"name\": \"%s\"}".formatted(id, name);
    return new ProducerRecord<>(
        "shop.raw.customers",
        "{\"id\": " + id + "}",
        """
        {"op": "%s", "before": %s, "after": %s, "source": {"table": "customers", "ts_ms": 2}, "ts_ms": 2}\
        """
            .formatted(op, op.equals("d") ? row : null, op.equals("d") ? null : row));
  }

  /** Reads the topic as a subscriber does, until it has just these rows. */
  private static void awaitTopic(
      Running run, RecentAnswers schemas, String topic, String... expected) {
    Map<String, Object> kafka = Map.of("bootstrap.servers", run.broker());
    Map<ByteBuffer, String> rows = new HashMap<>();
    try (var consumer =
        new KafkaConsumer<>(kafka, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      consumer.seekToBeginning(List.of());
      Scenario.await(
          run,
          () -> topic + " to have " + List.of(expected) + ", not " + rows.values(),
          () -> {
            for (var record : consumer.poll(Duration.ofMillis(100))) {
              rows.compute(
                  ByteBuffer.wrap(record.key()),
                  (key, old) -> record.value() == null ? null : decode(record.value(), schemas));
            }
            return rows.values().stream().sorted().toList().equals(List.of(expected));
          });
    }
  }

  private static String decode(byte[] value, RecentAnswers schemas) {
    Schema schema = new Schema.Parser().parse(schemas.find(ByteBuffer.wrap(value).getInt(1)));
    try {
      GenericRecord record =
          new GenericDatumReader<GenericRecord>(schema)
              .read(null, DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null));
      return text(
          schema.getFields().stream()
              .map(field -> record.get(field.pos()))
              .map(
                  each ->
                      each instanceof ByteBuffer cents
                          ? new BigDecimal(new BigInteger(cents.array()), 2)
                          : each));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void assertEveryRow(Warehouse warehouse) {
    assertRows(
        warehouse.dataRows("shop.products"),
        "1 mug 6.00 2025-03-01T00:00",
        "2 tray 10.00 2025-01-01T00:00",
        "3 vase 20.00 2025-01-01T00:00",
        "9 pot 7.00 2025-02-01T00:00");
    assertRows(
        warehouse.rows("shop.products_history", "id", "price", "valid_from", "valid_to"),
        "1 4.00 2025-01-01T00:00 2025-02-01T00:00",
        "1 5.00 2025-02-01T00:00 2025-03-01T00:00",
        "1 6.00 2025-03-01T00:00 null",
        "2 10.00 2025-01-01T00:00 null",
        "3 20.00 2025-01-01T00:00 null",
        "9 7.00 2025-02-01T00:00 null");
    assertRows(
        warehouse.rows("shop.visits", "page", "seconds"),
        "home 5",
        "home 5",
        "home 5",
        "cart 500",
        "exit 2");
    assertRows(warehouse.dataRows("shop.orders"), "1 1 1 2", "4 1 9 1", "5 2 1 1", "8 4 2 3");
    assertRows(warehouse.dataRows("shop.customers"), "1 Ann", "4 Di");
    assertRows(warehouse.dataRows("shop.sales"), SALES);
    assertRows(warehouse.dataRows("shop_mart.totals"), TOTALS);
    assertRows(warehouse.dataRows("shop_audit.orphans"));
    assertRows(
        warehouse.rows("shop_audit.rejects", "source", "_kafka_offset", "rule", "action"),
        "orders 6 malformed reject",
        "orders 7 unknown_schema reject",
        "products 3 priced reject",
        "products 4 misfit reject",
        "products 5 malformed reject",
        "products 6 null_key reject",
        "visits 2 brief warn",
        "visits 3 misfit reject",
        "visits 4 paged reject",
        "visits 5 malformed reject");
    assertThat(warehouse.rows("shop_raw.visits")).hasSize(8);
    assertThat(warehouse.rows("shop_raw.orders")).hasSize(10);
    assertThat(warehouse.rows("shop_raw.customers")).hasSize(8);
    Path visits =
        Path.of(
            URI.create(warehouse.table("shop_raw.visits").properties().get("refinery.kept-files")));
    assertThat(visits.resolve("files").toFile().list()).hasSize(2);
  }

  private static void assertRows(List<List<@Nullable Object>> rows, String... expected) {
    assertThat(rows.stream().map(row -> text(row.stream()))).containsExactlyInAnyOrder(expected);
  }

  private static void assertDelivered() throws Exception {
    List<String> mart = new ArrayList<>();
    try (Connection database =
            DriverManager.getConnection("jdbc:sqlite:" + PROJECT.resolve(".refinery/mart.db"));
        Statement statement = database.createStatement();
        ResultSet rows =
            statement.executeQuery("SELECT printf('%s %.2f', product, total) FROM totals")) {
      while (rows.next()) {
        mart.add(rows.getString(1));
      }
    }
    assertThat(mart).containsExactlyInAnyOrder(TOTALS);
    assertThat(exported("snapshot")).containsExactlyInAnyOrder(TOTALS);
    List<String> changed = new ArrayList<>();
    for (String line : exported("changes")) {
      String[] change = line.split(" ", 3);
      assertThat(change[0].equals("insert") ? changed.add(change[2]) : changed.remove(change[2]))
          .as(line)
          .isTrue();
    }
    assertThat(changed).containsExactlyInAnyOrder(TOTALS);
  }

  private static List<String> exported(String mode) throws IOException {
    Path folder = PROJECT.resolve("export/" + mode + "/totals");
    List<String> lines = new ArrayList<>();
    for (JsonNode file :
        new ObjectMapper().readTree(folder.resolve("manifest.json").toFile()).get("files")) {
      Files.readAllLines(folder.resolve(file.asText())).stream()
          .skip(1)
          .forEach(line -> lines.add(line.replace(',', ' ')));
    }
    return lines;
  }

  private static String text(Stream<?> values) {
    return values.map(String::valueOf).collect(joining(" "));
  }
}
