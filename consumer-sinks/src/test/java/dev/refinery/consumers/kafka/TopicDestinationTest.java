package dev.refinery.consumers.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.consumers.Destinations;
import dev.refinery.consumers.KeyedStoreContract;
import dev.refinery.consumers.Shop;
import dev.refinery.lake.Commit;
import dev.refinery.local.EmbeddedKafka;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.schemas.registry.RegistryAccess;
import dev.refinery.schemas.registry.SchemaRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicDestinationTest extends KeyedStoreContract {
  private static final String TOPIC = "shop_mart.sales";
  private static final Map<String, String> COMPACT = Map.of("cleanup.policy", "compact");

  private static EmbeddedKafka broker;
  private static Admin admin;

  private final Map<Integer, Schema> schemas = new HashMap<>();
  private EmbeddedRegistry registry;
  private TopicAccess access;

  @BeforeAll
  static void startBroker(@TempDir Path folder) {
    broker = EmbeddedKafka.start(folder.resolve("kafka"), folder.resolve("kafka.log"));
    admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
  }

  @AfterAll
  static void stopBroker() {
    admin.close();
    broker.close();
  }

  @BeforeEach
  void startRegistry(@TempDir Path folder) throws Exception {
    registry = EmbeddedRegistry.start(folder);
    access =
        new TopicAccess(
            Map.of("bootstrap.servers", broker.bootstrapServers()),
            RegistryAccess.at(registry.url()));
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  @Override
  protected Destinations delivery() {
    return shop.publication().destination(access);
  }

  /** Folds by the decoded key, which is harder to satisfy than by its bytes. */
  @Override
  protected List<Map<String, String>> rows() {
    Map<String, Map<String, String>> rows = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : records()) {
      rows.compute(
          decoded(record.key()).toString(),
          (key, old) -> record.value() == null ? null : texts(decoded(record.value())));
    }
    return List.copyOf(rows.values());
  }

  @Override
  protected void empty() throws Exception {
    if (exists()) {
      admin.deleteTopics(List.of(TOPIC)).all().get();
    }
    awaitExisting(false);
  }

  @Test
  void writesEveryTypeUnderNamesThatAvroAllows() {
    salesOfEveryType();
    assertThat(differences(deliver())).isEmpty();
    GenericRecord row = decoded(records().get(0).value());
    assertThat(row)
        .hasToString(
            """
            {"id": 1, "big": -9223372036854775808, "yes": true, "f": 0.1, "d": "NaN", \
            "unit_price_": -1.50, "unit_price": "Zoë", "_1_xE9": "\\u0000ÿ", "due": "1969-12-31", \
            "opens": "01:00:00.001", "wall": "1969-07-20T20:17:40.000001", \
            "sold": "1969-07-20T20:17:40.000001Z", "tags": [{"a_b": 5}, null], "stock": {"x": 2}, \
            "sizes": [{"key": 3, "value": "L"}], "nothing": null}\
            """);
    assertThat(row.getSchema().getField("unit_price_").getProp("column")).isEqualTo("unit price");
  }

  @Test
  void writesOneRecordForAChangeAndNoneForARowThatIsWrittenAgain() {
    Shop.Rows sales = sales().add(1, "a").add(2, "b").add(3, "c");
    deliver();
    sales.remove(1, "a").add(1, "z").remove(2, "b");
    deliver();
    shop.epoch = "lost state";
    sales().add(1, "z").add(3, "c");
    deliver();
    assertThat(records().stream().skip(3))
        .map(record -> decoded(record.key()) + (record.value() == null ? " went" : " changed"))
        .containsExactly("{\"id\": 1} changed", "{\"id\": 2} went");
  }

  @Test
  void undoesHalfADeliveryOverSeveralPartitions() throws Exception {
    create(3, COMPACT);
    Shop.Rows sales = sales().add(0, "kept");
    deliver();
    Topic before = Topic.find(access, admin, TOPIC).orElseThrow();
    Topic.Mark mark = before.mark().orElseThrow();
    sales.remove(0, "kept").add(0, "changed").add(1, "a");
    deliver();
    // As after a kill between the records and their note.
    before.mark(mark);
    assertThat(rows()).containsExactlyInAnyOrder(sale(0, "changed"), sale(1, "a"));

    sales.remove(0, "changed").add(0, "kept").remove(1, "a");
    Commit commit = deliver();
    assertThat(rows()).containsExactly(sale(0, "kept"));
    assertThat(differences(commit)).isEmpty();
  }

  @Test
  void listsTheRowsThatAreTooLargeAndPublishesTheRest() throws Exception {
    create(2, Map.of("cleanup.policy", "compact", "max.message.bytes", "2000"));
    byte[] noise = new byte[3000];
    new Random(1).nextBytes(noise);
    String forTheBroker = HexFormat.of().formatHex(noise);
    String forTheClient = "x".repeat(TopicAccess.MESSAGE_BYTES_MAX);
    Shop.Rows sales = sales().add(1, "old").add(2, "b");
    deliver();
    sales
        .remove(1, "old")
        .add(1, forTheBroker)
        .add(3, forTheClient)
        .add(4, "d")
        .add(5, forTheBroker);
    Commit commit = shop.commit();
    assertThat(delivery().run(shop.lake, commit))
        .singleElement()
        .asString()
        .contains(
            "sales lacks 3 rows",
            TOPIC + ".refinery-undelivered",
            "{\"id\": 1} (larger",
            "{\"id\": 3}");
    assertThat(rows()).containsExactlyInAnyOrder(sale(2, "b"), sale(4, "d"));
    assertThat(differences(commit)).isEmpty();
    int written = records().size();
    assertThat(delivery().run(shop.lake, commit)).hasSize(1);
    assertThat(records()).hasSize(written);

    sales.remove(1, forTheBroker).add(1, "new").remove(3, forTheClient);
    commit = shop.commit();
    assertThat(delivery().run(shop.lake, commit))
        .singleElement()
        .asString()
        .contains("lacks 1 row ", "{\"id\": 5}");
    assertThat(rows()).containsExactlyInAnyOrder(sale(1, "new"), sale(2, "b"), sale(4, "d"));
    assertThat(differences(commit)).isEmpty();

    empty();
    assertThat(delivery().run(shop.lake, commit)).isEmpty();
    assertThat(rows()).contains(sale(5, forTheBroker));
    assertThat(differences(commit)).isEmpty();
  }

  @Test
  void refusesATopicThatIsSomeoneElses() throws Exception {
    sales().add(1, "a");
    create(1, Map.of());
    assertThatThrownBy(() -> deliver())
        .hasMessageContaining("topic shop_mart.sales: it exists with another cleanup.policy");
    assertThat(records()).isEmpty();

    empty();
    create(1, COMPACT);
    produce(new ProducerRecord<>(TOPIC, new byte[] {1}, new byte[] {2}));
    assertThatThrownBy(() -> deliver())
        .hasMessageContaining("a record that someone else wrote, at offset 0");
    assertThat(records()).hasSize(1);
    try (SchemaRegistry client = access.registry().open()) {
      assertThat(client.avroSchema(1)).isEmpty();
    }
  }

  @Test
  void verifyNamesAKeyThatDiffersAndAStrangersRecord() throws Exception {
    sales().add(1, "a");
    Commit commit = deliver();
    ConsumerRecord<byte[], byte[]> own = records().get(0);
    produce(new ProducerRecord<>(TOPIC, 0, own.key(), (byte[]) null, own.headers()));
    Topic topic = Topic.find(access, admin, TOPIC).orElseThrow();
    topic.mark(new Topic.Mark(topic.mark().orElseThrow().note(), topic.ends()));
    assertThat(differences(commit)).containsExactly("mart (kafka): sales differs at {\"id\": 1}");
    produce(new ProducerRecord<>(TOPIC, own.key(), own.value()));
    assertThat(differences(commit)).singleElement().asString().contains("someone else wrote");
  }

  @Test
  void keepsToTheCompatibilityLevelOfTheRegistryUnlessItsSubjectHasAnother() throws Exception {
    setLevel("", "BACKWARD");
    sales().add(1, "a");
    deliver();
    shop.table("sales", "id INT, item BOOLEAN", "id").add(1, true);
    assertThatThrownBy(() -> deliver())
        .hasMessageContaining(
            "breaks the compatibility level of the subject shop_mart.sales-value");
    assertThat(rows()).containsExactly(sale(1, "a"));
    setLevel("/" + TOPIC + "-value", "NONE");
    deliver();
    assertThat(rows()).containsExactly(sale(1, "true"));
  }

  @Test
  void refusesATopicWhoseSchemasTheRegistryHasLost(@TempDir Path folder) {
    sales().add(1, "a");
    deliver();
    try (EmbeddedRegistry other = EmbeddedRegistry.start(folder);
        SchemaRegistry client = RegistryAccess.at(other.url()).open()) {
      client.register("another", "\"string\"");
      access = new TopicAccess(access.kafka(), RegistryAccess.at(other.url()));
      assertThatThrownBy(() -> deliver())
          .hasMessageContaining("the registry no longer has its schema 1");
    }
  }

  private List<ConsumerRecord<byte[], byte[]>> records() {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    Topic.find(access, admin, TOPIC).orElseThrow().read(records::add);
    return records;
  }

  private GenericRecord decoded(byte[] bytes) {
    assertThat(bytes[0]).isZero();
    Schema schema = schemas.computeIfAbsent(ByteBuffer.wrap(bytes).getInt(1), this::registered);
    try {
      GenericData data = new GenericData();
      Stream.of(
              new Conversions.DecimalConversion(),
              new TimeConversions.DateConversion(),
              new TimeConversions.TimeMicrosConversion(),
              new TimeConversions.TimestampMicrosConversion(),
              new TimeConversions.LocalTimestampMicrosConversion())
          .forEach(data::addLogicalTypeConversion);
      return new GenericDatumReader<GenericRecord>(schema, schema, data)
          .read(null, DecoderFactory.get().binaryDecoder(bytes, 5, bytes.length - 5, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Schema registered(int id) {
    try (SchemaRegistry client = access.registry().open()) {
      return new Schema.Parser().parse(client.avroSchema(id).orElseThrow());
    }
  }

  private static Map<String, String> texts(GenericRecord row) {
    return row.getSchema().getFields().stream()
        .filter(field -> row.get(field.pos()) != null)
        .collect(Collectors.toMap(Schema.Field::name, field -> row.get(field.pos()).toString()));
  }

  private void produce(ProducerRecord<byte[], byte[]> record) throws Exception {
    try (KafkaProducer<byte[], byte[]> producer = access.producer()) {
      producer.send(record).get();
    }
  }

  private void create(int partitions, Map<String, String> settings) throws Exception {
    NewTopic topic = new NewTopic(TOPIC, partitions, (short) 1).configs(settings);
    admin.createTopics(List.of(topic)).all().get();
    awaitExisting(true);
  }

  private void awaitExisting(boolean wanted) throws Exception {
    while (exists() != wanted) {
      Thread.sleep(10);
    }
  }

  private static boolean exists() throws Exception {
    return admin.listTopics().names().get().contains(TOPIC);
  }

  private void setLevel(String subject, String level) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(registry.url() + "/config" + subject))
            .header("Content-Type", "application/json")
            .PUT(HttpRequest.BodyPublishers.ofString("{\"compatibility\": \"" + level + "\"}"))
            .build();
    assertThat(
            HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode())
        .isEqualTo(200);
  }
}
