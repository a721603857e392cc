package dev.refinery.lake;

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

  public PartitionOffset advancedTo(long next, long highestTimestamp, long recordCount) {
    return new PartitionOffset(
        source, topic, topicId, partition, next, shift, highestTimestamp, recordCount);
  }
}
