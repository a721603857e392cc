package dev.refinery.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.schemas.Landing;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * The last content landed under each name, and the only way to land more: a file's records and its
 * entry commit together. An entry's key is {@code SOURCE:NAME}, its value {@code SHA256 RECORDS}.
 * After any Kafka error, close the ledger and open a new one, which learns what committed.
 */
final class Ledger implements AutoCloseable {
  private static final Pattern ENTRY = Pattern.compile("([0-9a-f]{64}) ([0-9]{1,18})");
  private static final Duration EMBEDDED_TRANSACTION_MAX = Duration.ofHours(6);

  /** The most that a broker allows by default. */
  private static final Duration CLUSTER_TRANSACTION_MAX = Duration.ofMinutes(15);

  record Entry(String sha256, long records) {}

  /** Also the transactional id. */
  private final String topic;

  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;
  private final Map<String, Entry> committed = new HashMap<>();
  private final Map<String, Entry> pending = new HashMap<>();

  private Ledger(String topic, KafkaProducer<byte[], byte[]> producer, Admin admin) {
    this.topic = topic;
    this.producer = producer;
    this.admin = admin;
  }

  /** Settles the transaction that an earlier run left open, and only then reads the entries. */
  static Ledger open(Project project, KafkaCluster cluster) {
    boolean embedded = project.profiles().values().stream().allMatch(p -> p.kafka().isEmpty());
    Duration timeout = embedded ? EMBEDDED_TRANSACTION_MAX : CLUSTER_TRANSACTION_MAX;
    Map<String, Object> settings =
        cluster.clientSettings(
            Map.of(
                "compression.type",
                "lz4",
                "batch.size",
                512 << 10,
                "linger.ms",
                100,
                "max.request.size",
                Topics.MESSAGE_BYTES_MAX,
                "transaction.timeout.ms",
                (int) timeout.toMillis()),
            Map.of(
                "transactional.id",
                Topics.ledger(project),
                "enable.idempotence",
                true,
                "acks",
                "all"));
    Ledger ledger =
        new Ledger(
            Topics.ledger(project),
            new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
            Admin.create(cluster.clientSettings(Map.of(), Map.of())));
    try {
      ledger.producer.initTransactions();
      ledger.load(cluster);
      return ledger;
    } catch (RuntimeException e) {
      ledger.close();
      throw e;
    }
  }

  private void load(KafkaCluster cluster) {
    Map<String, Object> settings =
        cluster.clientSettings(
            Map.of("fetch.max.wait.ms", 10),
            Map.of("isolation.level", "read_committed", "allow.auto.create.topics", false));
    settings.remove("group.id");
    settings.remove("enable.auto.commit");
    TopicPartition partition = new TopicPartition(topic, 0);
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(partition));
      consumer.seekToEnd(List.of(partition));
      long end = consumer.position(partition, KafkaCluster.PATIENCE);
      consumer.seekToBeginning(List.of(partition));
      Instant lastProgress = Instant.now();
      while (consumer.position(partition, KafkaCluster.PATIENCE) < end) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(20))) {
          apply(record);
          lastProgress = Instant.now();
        }
        if (Instant.now().isAfter(lastProgress.plus(KafkaCluster.PATIENCE))) {
          throw new TimeoutException("No records came from " + topic);
        }
      }
    }
  }

  private void apply(ConsumerRecord<String, String> record) {
    if (record.value() == null) {
      committed.remove(record.key());
      return;
    }
    Matcher entry = ENTRY.matcher(record.value());
    if (!entry.matches()) {
      throw RefineryException.failed(
          "Offset %d of topic %s is not the entry of a landed file. Rename the project, so that it has this topic to itself."
              .formatted(record.offset(), topic));
    }
    committed.put(record.key(), new Entry(entry.group(1), Long.parseLong(entry.group(2))));
  }

  Optional<Entry> find(Source source, String name) {
    return Optional.ofNullable(committed.get(key(source, name)));
  }

  void begin() {
    producer.beginTransaction();
  }

  /** One partition keeps the order of files and rows. */
  void addRecord(Source source, FileRecord read, Landing landing) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(source.topic(), 0, read.key(), read.value(), read.headers());
    landing.headers().forEach(record.headers()::add);
    send(record);
  }

  void addEntry(Source source, String name, Entry entry) {
    String key = key(source, name);
    String value = entry.sha256() + " " + entry.records();
    send(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value.getBytes(UTF_8)));
    pending.put(key, entry);
  }

  /** Returns once {@code read_committed} readers can see the records. */
  void commit() {
    producer.commitTransaction();
    committed.putAll(pending);
    pending.clear();
    awaitMarkers();
  }

  void abort() {
    pending.clear();
    producer.abortTransaction();
  }

  /** Kafka confirms a commit before it marks the partitions, whose readable end moves only then. */
  private void awaitMarkers() {
    Instant deadline = Instant.now().plus(KafkaCluster.PATIENCE);
    try {
      while (admin.describeTransactions(List.of(topic)).description(topic).get().state()
          != TransactionState.COMPLETE_COMMIT) {
        if (Instant.now().isAfter(deadline)) {
          throw new TimeoutException("The commit has not completed");
        }
        Thread.sleep(5);
      }
    } catch (ExecutionException e) {
      throw new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private void send(ProducerRecord<byte[], byte[]> record) {
    producer.send(record);
  }

  private static String key(Source source, String name) {
    return source.name() + ":" + name;
  }

  /** A producer that closes aborts the transaction that it has open. */
  @Override
  public void close() {
    admin.close(Duration.ZERO);
    producer.close(Duration.ofSeconds(5));
  }
}
