package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a source's topic outside a job, on the caller's thread. */
public final class TopicReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration STALL_LIMIT = Duration.ofMinutes(2);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, PartitionOffset> positions = new LinkedHashMap<>();

  TopicReader(KafkaAccess kafka) {
    consumer = kafka.consumer();
  }

  /** Reads from the extent's start to at least its end, and returns how far that was. */
  public static Offsets readAll(
      KafkaAccess kafka, String topic, TopicExtent extent, Fetched.Records records) {
    if (extent.start().covers(extent.end())) {
      return extent.start();
    }
    try (TopicReader reader = new TopicReader(kafka)) {
      extent.start().partitions().forEach(reader::add);
      Stopwatch stalled = Stopwatch.createStarted();
      while (!reader.positions().covers(extent.end())) {
        if (reader.poll(records)) {
          stalled.reset().start();
        } else if (stalled.elapsed().compareTo(STALL_LIMIT) > 0) {
          throw new KafkaException("Kafka stopped serving the topic " + topic);
        }
      }
      return reader.positions();
    }
  }

  /** Starts to read one more partition. */
  void add(PartitionOffset start) {
    TopicPartition partition = new TopicPartition(start.topic(), start.partition());
    positions.put(partition, start);
    consumer.assign(positions.keySet());
    consumer.seek(partition, start.nextInKafka());
  }

  Offsets positions() {
    return new Offsets(List.copyOf(positions.values()));
  }

  /** Waits briefly for records. Returns whether any position moved. */
  boolean poll(Fetched.Records records) {
    ConsumerRecords<byte[], byte[]> batch;
    try {
      batch = consumer.poll(POLL);
    } catch (OffsetOutOfRangeException e) {
      throw new PlanOutdated(PlanOutdated.Cause.OFFSETS_GONE, e.offsetOutOfRangePartitions());
    }
    if (batch.isEmpty()) {
      requireTopic();
    }
    boolean moved = false;
    for (Map.Entry<TopicPartition, Fetched.Polled> polled : Fetched.Polled.in(batch).entrySet()) {
      Fetched fetched =
          new Fetched(requireNonNull(positions.get(polled.getKey())), polled.getValue());
      positions.put(polled.getKey(), fetched.read(records));
      if (fetched.isHeldBack()) {
        consumer.pause(List.of(polled.getKey()));
      }
      moved |= fetched.reached().nextOffset() > fetched.from().nextOffset();
    }
    return moved;
  }

  /** The consumer would ask for a deleted topic for ever, without a pause. */
  private void requireTopic() {
    String topic = positions.keySet().iterator().next().topic();
    try {
      // This asks a broker only once the consumer has heard that the topic is unknown.
      if (consumer.partitionsFor(topic, POLL).isEmpty()) {
        throw TopicInspector.gone(topic);
      }
    } catch (TimeoutException e) {
      LOG.debug("No broker has said yet whether {} exists", topic, e);
    }
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
