package dev.refinery.job.kafka;

import com.google.common.base.Stopwatch;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads some partitions of a source's topic. Unlike Flink's Kafka source, it knows its position
 * past transaction markers and aborted records. Without that, a marker that retention has deleted
 * could not be told from a lost record.
 */
public final class TopicReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration STALL_LIMIT = Duration.ofMinutes(2);

  /**
   * A record that is dated further ahead counts as of when it is read. Otherwise its partition
   * would outrank the others until that date. Kafka 4 refuses the same records by default.
   */
  private static final Duration SKEW_MAX = Duration.ofHours(1);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, PartitionOffset> positions = new LinkedHashMap<>();

  /** Takes each record with its shifted offset and its partition's highest timestamp so far. */
  public interface Records {
    void accept(ConsumerRecord<byte[], byte[]> record, long offset, long maxTimestamp);
  }

  /** Thrown by {@link Records} to leave a record, and the rest of its partition, unread. */
  public static final class HoldBack extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  TopicReader(KafkaAccess kafka) {
    consumer = kafka.consumer();
  }

  /** Reads from the extent's start to at least its end, and returns how far that was. */
  public static Offsets readAll(
      KafkaAccess kafka, String topic, TopicExtent extent, Records records) {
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
  boolean poll(Records records) {
    ConsumerRecords<byte[], byte[]> batch;
    try {
      batch = consumer.poll(POLL);
    } catch (OffsetOutOfRangeException e) {
      throw new PlanOutdated(PlanOutdated.Cause.OFFSETS_GONE, e.offsetOutOfRangePartitions());
    }
    if (batch.isEmpty()) {
      requireTopic();
    }
    long now = System.currentTimeMillis();
    boolean moved = false;
    for (Map.Entry<TopicPartition, PartitionOffset> entry : positions.entrySet()) {
      PartitionOffset at = entry.getValue();
      long maxTimestamp = at.maxTimestamp();
      long count = at.records();
      OffsetAndMetadata next = batch.nextOffsets().get(entry.getKey());
      for (ConsumerRecord<byte[], byte[]> record : batch.records(entry.getKey())) {
        long time = record.timestamp() > now + SKEW_MAX.toMillis() ? now : record.timestamp();
        long highest = Math.max(maxTimestamp, time);
        try {
          records.accept(record, record.offset() + at.shift(), highest);
        } catch (HoldBack held) {
          next = new OffsetAndMetadata(record.offset());
          consumer.seek(entry.getKey(), next);
          consumer.pause(List.of(entry.getKey()));
          break;
        }
        maxTimestamp = highest;
        count++;
      }
      if (next != null) {
        entry.setValue(at.advancedTo(next.offset() + at.shift(), maxTimestamp, count));
        moved |= next.offset() + at.shift() > at.nextOffset();
      }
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
