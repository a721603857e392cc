package dev.refinery.job.ingest;

import java.util.Map;
import java.util.Optional;

/** The accumulators through which a caller sees how far the job has read. */
public final class IngestProgress {
  static final String READ = "read";

  /**
   * Each subtask counts each source whose partitions it has read as far as the job was planned for.
   */
  static final String AT_GOAL = "at goal";

  static final String OUTGROWN = "outgrown/";

  private IngestProgress() {}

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

  /** Whether it has read the records that it was planned for. */
  public static boolean isAtGoal(Map<String, Long> accumulators, int sources, int parallelism) {
    return accumulators.getOrDefault(AT_GOAL, 0L) >= (long) sources * parallelism;
  }
}
