package dev.refinery.job.kafka;

import com.google.common.collect.Comparators;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Ends a job that passes an offset without a record while it is so far behind a compacted topic
 * that this may have been a tombstone. Its next plan looks for {@link LostDeletes}.
 */
final class Arrears {
  /** Well above the time between two looks at the topic. */
  private static final Duration LAG_MIN = Duration.ofMinutes(1);

  /** How far the topic went at a moment. */
  record Look(Instant at, Offsets end, Cleaning cleaning) implements Serializable {}

  private final String topic;
  private Cleaning cleaning = Cleaning.UNKNOWN;
  private @Nullable Look unreached;

  /**
   * All that is unread was written after this. Null in the bootstrap, which the plan has checked.
   */
  private @Nullable Instant clearAt;

  private long holes;

  Arrears(String topic) {
    this.topic = topic;
  }

  void saw(Look look) {
    cleaning = look.cleaning();
    unreached = unreached == null ? look : unreached;
  }

  /** Takes the positions after each poll, before any record of it can be committed. */
  void check(Offsets positions, Instant now) {
    long before = holes;
    holes = positions.partitions().stream().mapToLong(at -> at.nextOffset() - at.records()).sum();
    if (holes > before
        && clearAt != null
        && cleaning.compacts()
        && now.isAfter(clearAt.plus(Comparators.max(cleaning.safeLag(), LAG_MIN)))) {
      throw new PlanOutdated(PlanOutdated.Cause.BEHIND_COMPACTION, topic);
    }
    if (unreached != null && positions.covers(unreached.end().in(positions))) {
      clearAt = unreached.at();
      unreached = null;
    }
  }
}
