package dev.refinery.job.kafka;

import dev.refinery.lake.PartitionOffset;

/**
 * Records of a source that may have left Kafka unread.
 *
 * @param from the first offset that was not read
 * @param resumed where reading can go on
 */
public record Gap(long from, PartitionOffset resumed, String cause) {

  public String describe() {
    return "source %s, topic %s, partition %d: %s"
        .formatted(resumed.source(), resumed.topic(), resumed.partition(), cause);
  }
}
