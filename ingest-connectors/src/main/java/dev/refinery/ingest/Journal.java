package dev.refinery.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.stored.KafkaNames;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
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
import org.jspecify.annotations.Nullable;

/**
 * A compacted topic that says how far an input has been read, and the producer that commits its
 * entries together with the records that they account for. After any Kafka error, close the journal
 * and open a new one, which learns what committed.
 */
public final class Journal implements AutoCloseable {
  /** The most that a broker allows by default. */
  public static final Duration CLUSTER_TRANSACTION_MAX = Duration.ofMinutes(15);

  private final String topic;

  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;

  private Journal(String topic, KafkaProducer<byte[], byte[]> producer, Admin admin) {
    this.topic = topic;
    this.producer = producer;
    this.admin = admin;
  }

  /** Settles the transaction that an earlier run left open, and only then reads the entries. */
  public static Journal open(
      String topic,
      KafkaCluster cluster,
      Duration transactionMax,
      Consumer<ConsumerRecord<String, String>> entries) {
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
                (int) transactionMax.toMillis()),
            Map.of(
                "transactional.id",
                KafkaNames.transactionalId(topic),
                "enable.idempotence",
                true,
                "acks",
                "all"));
    Journal journal =
        new Journal(
            topic,
            new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()),
            Admin.create(cluster.clientSettings(Map.of(), Map.of())));
    try {
      journal.producer.initTransactions();
      read(topic, cluster, entries);
      return journal;
    } catch (RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  /** Reads the committed entries. It disturbs no writer. */
  public static void read(
      String topic, KafkaCluster cluster, Consumer<ConsumerRecord<String, String>> entries) {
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
          entries.accept(record);
          lastProgress = Instant.now();
        }
        if (Instant.now().isAfter(lastProgress.plus(KafkaCluster.PATIENCE))) {
          throw new TimeoutException("No records came from " + topic);
        }
      }
    }
  }

  /** Tells a topic from an earlier one of the same name. */
  public String topicId(String name) {
    try {
      return admin
          .describeTopics(List.of(name))
          .allTopicNames()
          .get()
          .values()
          .iterator()
          .next()
          .topicId()
          .toString();
    } catch (ExecutionException e) {
      throw new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /** The key of a file's entry in the ledger. */
  public static String fileKey(String source, String file) {
    return source + ":" + file;
  }

  public void begin() {
    producer.beginTransaction();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  public void send(ProducerRecord<byte[], byte[]> record) {
    producer.send(record);
  }

  /** A null value removes the entry. */
  public void put(String key, @Nullable String value) {
    byte[] bytes = value == null ? null : value.getBytes(UTF_8);
    send(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), bytes));
  }

  /** Returns once {@code read_committed} readers can see the records. */
  public void commit() {
    producer.commitTransaction();
    awaitMarkers();
  }

  public void abort() {
    producer.abortTransaction();
  }

  /** Kafka confirms a commit before it marks the partitions, whose readable end moves only then. */
  private void awaitMarkers() {
    Instant deadline = Instant.now().plus(KafkaCluster.PATIENCE);
    String id = KafkaNames.transactionalId(topic);
    try {
      while (admin.describeTransactions(List.of(id)).description(id).get().state()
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

  /** A producer that closes aborts the transaction that it has open. */
  @Override
  public void close() {
    admin.close(Duration.ZERO);
    producer.close(Duration.ofSeconds(5));
  }
}
