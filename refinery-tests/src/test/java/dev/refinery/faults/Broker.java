package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.local.EmbeddedKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real broker, and what producers and operators do to it. */
final class Broker implements AutoCloseable {
  private final Path folder;
  private final Map<String, Object> settings;
  private final Admin admin;
  private EmbeddedKafka process;

  Broker() throws IOException {
    folder = Files.createTempDirectory("refinery-broker");
    process = spawn();
    settings = Map.of("bootstrap.servers", process.bootstrapServers(), "retry.backoff.ms", 20);
    admin = Admin.create(settings);
  }

  String address() {
    return process.bootstrapServers();
  }

  void stop() {
    process.close();
  }

  /** Comes back with its records, at the same address. */
  void start() {
    process = spawn();
    assertThat(address()).isEqualTo(settings.get("bootstrap.servers"));
  }

  private EmbeddedKafka spawn() {
    return EmbeddedKafka.start(folder.resolve("data"), folder.resolve("kafka.log"));
  }

  /** A running job may have created the topic first. */
  void ensureTopic(String topic, int partitions) throws Exception {
    try {
      admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    } catch (ExecutionException e) {
      assertThat(e).hasCauseInstanceOf(TopicExistsException.class);
    }
  }

  /** Returns once the broker has heard of it, so that no record goes to the old topic. */
  void createAgain(String topic) throws Exception {
    Uuid old = idOf(topic).orElseThrow();
    delete(topic);
    ensureTopic(topic, 1);
    while (idOf(topic).orElse(old).equals(old)) {
      Thread.sleep(20);
    }
  }

  private Optional<Uuid> idOf(String topic) throws Exception {
    return Optional.ofNullable(admin.listTopics().namesToListings().get().get(topic))
        .map(TopicListing::topicId);
  }

  void growTo(String topic, int partitions) throws Exception {
    admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
  }

  void delete(String topic) throws Exception {
    admin.deleteTopics(List.of(topic)).all().get();
  }

  void configure(String topic, Map<String, String> values) throws Exception {
    List<AlterConfigOp> changes = new ArrayList<>();
    values.forEach(
        (name, value) ->
            changes.add(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET)));
    admin
        .incrementalAlterConfigs(
            Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes))
        .all()
        .get();
  }

  /** Has the cleaner look for work this often. */
  void cleanEvery(Duration interval) throws Exception {
    ConfigEntry pause =
        new ConfigEntry("log.cleaner.backoff.ms", Long.toString(interval.toMillis()));
    admin
        .incrementalAlterConfigs(
            Map.of(
                new ConfigResource(ConfigResource.Type.BROKER, ""),
                List.of(new AlterConfigOp(pause, AlterConfigOp.OpType.SET))))
        .all()
        .get();
  }

  /** Does to partition 0 what retention does. */
  void deleteBefore(String topic, long offset) throws Exception {
    admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
        .all()
        .get();
  }

  long end(String topic, int partition, IsolationLevel level) {
    TopicPartition which = new TopicPartition(topic, partition);
    return Futures.getUnchecked(
            admin
                .listOffsets(Map.of(which, OffsetSpec.latest()), new ListOffsetsOptions(level))
                .partitionResult(which))
        .offset();
  }

  /** The keys of the committed records that partition 0 has now. */
  Set<String> keys(String topic) {
    Set<String> keys = new HashSet<>();
    Journal.read(
        topic,
        new KafkaCluster(Map.of("bootstrap.servers", address())),
        record -> keys.add(record.key()));
    return keys;
  }

  /** A transaction's marker is written a moment after its producer has had the answer. */
  void awaitSettled(String topic, int partition, long end) throws InterruptedException {
    while (end(topic, partition, IsolationLevel.READ_COMMITTED) < end) {
      Thread.sleep(20);
    }
  }

  String setting(String topic, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return Futures.getUnchecked(admin.describeConfigs(List.of(resource)).all())
        .get(resource)
        .get(name)
        .value();
  }

  void send(List<ProducerRecord<String, String>> records) {
    try (KafkaProducer<String, String> producer =
        producer(Map.of("enable.idempotence", false, "max.in.flight.requests.per.connection", 1))) {
      records.stream().map(producer::send).toList().forEach(Futures::getUnchecked);
    }
  }

  /** Sends records in a transaction, and leaves it to the caller to end it. */
  KafkaProducer<String, String> begin(List<ProducerRecord<String, String>> records) {
    KafkaProducer<String, String> producer =
        producer(Map.of("transactional.id", UUID.randomUUID().toString()));
    producer.initTransactions();
    producer.beginTransaction();
    records.stream().map(producer::send).toList().forEach(Futures::getUnchecked);
    return producer;
  }

  private KafkaProducer<String, String> producer(Map<String, Object> own) {
    Map<String, Object> all = new HashMap<>(settings);
    all.putAll(own);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  @Override
  public void close() throws IOException {
    admin.close(Duration.ZERO);
    process.close();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
