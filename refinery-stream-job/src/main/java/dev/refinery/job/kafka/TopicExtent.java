package dev.refinery.job.kafka;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import java.util.List;

/**
 * What a source's topic holds, next to what has been read of it.
 *
 * @param start where reading goes on, in every partition, if the gaps are accepted
 * @param end the end of the committed transactions
 */
public record TopicExtent(Offsets start, Offsets end, List<Gap> gaps) {
  /** How many offsets are left to read. Some are not records, such as transactions' markers. */
  public long length() {
    return sumOf(end) - sumOf(start);
  }

  private static long sumOf(Offsets offsets) {
    return offsets.partitions().stream().mapToLong(PartitionOffset::nextOffset).sum();
  }
}
