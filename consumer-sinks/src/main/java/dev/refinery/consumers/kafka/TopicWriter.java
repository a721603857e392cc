package dev.refinery.consumers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import dev.refinery.model.stored.HeaderNames;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Writes records to a topic, and counts them. It connects only once there is one. */
final class TopicWriter implements AutoCloseable {

  private final Topic topic;
  private final List<Header> headers;
  private final long[] ends;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private final Queue<Refused> refused = new ConcurrentLinkedQueue<>();
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  private record Refused(Bytes key, boolean isRow) {}

  TopicWriter(Topic topic, String owner) {
    this.topic = topic;
    headers = List.of(new RecordHeader(HeaderNames.OWNER, owner.getBytes(UTF_8)));
    ends = Longs.toArray(topic.ends());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  void write(Bytes key, byte @Nullable [] value) {
    requireNoFailure();
    if (producer == null) {
      producer = topic.access().producer();
    }
    int partition = topic.partitionOf(key.get());
    boolean isRow = value != null;
    producer.send(
        new ProducerRecord<>(topic.name(), partition, key.get(), value, headers),
        (written, error) -> {
          if (error instanceof RecordTooLargeException) {
            refused.add(new Refused(key, isRow));
          } else {
            failure.compareAndSet(null, error);
          }
        });
    ends[partition]++;
  }

  /**
   * Waits for Kafka's answers, and returns the keys whose records were too large. Each gets a
   * tombstone instead, unless even that is, so that no older copy of its row stays.
   */
  List<Bytes> retractTooLarge() {
    List<Bytes> keys = takeRefused();
    keys.forEach(key -> write(key, null));
    takeRefused();
    return keys;
  }

  private List<Bytes> takeRefused() {
    if (producer != null) {
      producer.flush();
    }
    requireNoFailure();
    List<Refused> records = List.copyOf(refused);
    refused.clear();
    records.forEach(record -> ends[topic.partitionOf(record.key().get())]--);
    return records.stream().filter(Refused::isRow).map(Refused::key).toList();
  }

  static boolean wrote(String owner, ConsumerRecord<byte[], byte[]> record) {
    Header header = record.headers().lastHeader(HeaderNames.OWNER);
    return header != null && Arrays.equals(header.value(), owner.getBytes(UTF_8));
  }

  /** Waits for Kafka to have the records. Returns the topic's ends if nobody else has written. */
  List<Long> flush() {
    if (!takeRefused().isEmpty()) {
      throw new RecordTooLargeException("A record is too large for " + topic.name());
    }
    return List.copyOf(Longs.asList(ends));
  }

  private void requireNoFailure() {
    Exception first = failure.get();
    if (first != null) {
      throw first instanceof KafkaException known ? known : new KafkaException(first);
    }
  }

  @Override
  public void close() {
    if (producer != null) {
      // After a failure, records that are on their way should land before the next attempt looks.
      producer.close(TopicAccess.PATIENCE);
    }
  }
}
