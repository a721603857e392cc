package dev.refinery.job.kafka;

import static java.util.stream.Collectors.joining;

import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.TableName;
import java.util.List;

/**
 * Records of a source that may have left Kafka unread.
 *
 * @param from the first offset that was not read
 * @param resumed where reading can go on
 * @param undeleted the offsets of the rows that a lost tombstone would have deleted
 */
public record Gap(long from, PartitionOffset resumed, String cause, List<Long> undeleted) {
  Gap(long from, PartitionOffset resumed, String cause) {
    this(from, resumed, cause, List.of());
  }

  public String describe() {
    return "source %s, topic %s, partition %d: %s"
        .formatted(resumed.source(), resumed.topic(), resumed.partition(), cause);
  }

  /** What they are, and what to do about them. */
  public static String explain(List<Gap> gaps, String project) {
    return gaps.stream().map(Gap::describe).collect(joining(".\n"))
        + ".\nTo go on without those records, and list the gap in "
        + TableName.gaps(project)
        + ": refinery run --accept-gaps";
  }
}
