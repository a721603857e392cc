package dev.refinery.consumers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Writes records to a topic, and counts them. It connects only once there is one. */
final class TopicWriter implements AutoCloseable {
  /** On every record, so that a topic tells whose it is without its note. */
  static final String OWNER_HEADER = "refinery.owner";

  private final Topic topic;
  private final List<Header> headers;
  private final long[] ends;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  TopicWriter(Topic topic, String owner) {
    this.topic = topic;
    headers = List.of(new RecordHeader(OWNER_HEADER, owner.getBytes(UTF_8)));
    ends = Longs.toArray(topic.ends());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  void write(Bytes key, byte @Nullable [] value) {
    requireNoFailure();
    if (producer == null) {
      producer = topic.access().producer();
    }
    int partition = topic.partitionOf(key.get());
    producer.send(
        new ProducerRecord<>(topic.name(), partition, key.get(), value, headers),
        (written, error) -> failure.compareAndSet(null, error));
    ends[partition]++;
  }

  /** Waits for Kafka to have the records. Returns the topic's ends if nobody else has written. */
  List<Long> flush() {
    if (producer != null) {
      producer.flush();
    }
    requireNoFailure();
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
