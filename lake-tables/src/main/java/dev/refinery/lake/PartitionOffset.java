package dev.refinery.lake;

import dev.refinery.model.Source;
import java.io.Serializable;

/**
 * How far one partition of a source's topic has been read.
 *
 * @param topicId Kafka's id, which tells a topic from an earlier one of the same name
 * @param nextOffset everything before it has been read, transaction markers included
 * @param shift what is added to Kafka's offsets, so that they go on rising after a topic was
 *     replaced; 0 until then
 * @param maxTimestamp the highest record timestamp so far, in milliseconds
 * @param records how many records have been read; transactions and compaction leave gaps in offsets
 */
public record PartitionOffset(
    String source,
    String topic,
    String topicId,
    int partition,
    long nextOffset,
    long shift,
    long maxTimestamp,
    long records)
    implements Serializable {

  /** A partition of which nothing has been read, and whose first offset is {@code first}. */
  public static PartitionOffset unread(Source source, String topicId, int partition, long first) {
    return new PartitionOffset(
        source.name(), source.topic(), topicId, partition, first, 0, Long.MIN_VALUE, 0);
  }

  /** The next offset as Kafka counts it. */
  public long nextInKafka() {
    return nextOffset - shift;
  }

  public PartitionOffset advancedTo(long next, long highestTimestamp, long recordCount) {
    return new PartitionOffset(
        source, topic, topicId, partition, next, shift, highestTimestamp, recordCount);
  }
}
