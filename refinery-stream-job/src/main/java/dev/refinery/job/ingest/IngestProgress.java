package dev.refinery.job.ingest;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.functions.RuntimeContext;

/** The accumulators through which a caller sees how far the job has read. */
public final class IngestProgress {
  private static final String READ = "read";
  private static final String OUTGROWN = "outgrown/";

  private final RuntimeContext context;
  private final LongCounter read;

  private final Map<Integer, LongMaximum> positions = new HashMap<>();

  IngestProgress(RuntimeContext context) {
    this.context = context;
    read = context.getLongCounter(READ);
  }

  void countRecord() {
    read.add(1L);
  }

  long records() {
    return read.getLocalValuePrimitive();
  }

  void heldBack(String reason) {
    context.getLongCounter(OUTGROWN + reason).add(1L);
  }

  void reached(Offsets offsets) {
    for (PartitionOffset offset : offsets.partitions()) {
      positions
          .computeIfAbsent(offset.partition(), partition -> register(offset))
          .add(offset.nextOffset());
    }
  }

  private LongMaximum register(PartitionOffset offset) {
    LongMaximum position = new LongMaximum();
    context.addAccumulator(positionName(offset), position);
    return position;
  }

  /** How many records this job has taken from Kafka. */
  public static long read(Map<String, Long> accumulators) {
    return accumulators.getOrDefault(READ, 0L);
  }

  /** Why a partition is not being read any further, and needs a new plan. */
  public static Optional<String> outgrown(Map<String, Long> accumulators) {
    return accumulators.keySet().stream()
        .filter(name -> name.startsWith(OUTGROWN))
        .map(name -> name.substring(OUTGROWN.length()))
        .sorted()
        .findFirst();
  }

  public static boolean hasRead(Map<String, Long> accumulators, Offsets end) {
    return end.partitions().stream()
        .allMatch(
            offset -> accumulators.getOrDefault(positionName(offset), -1L) >= offset.nextOffset());
  }

  private static String positionName(PartitionOffset offset) {
    return "position/" + offset.source() + "/" + offset.partition();
  }
}
