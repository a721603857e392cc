package dev.refinery.runtime.follow;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;

/**
 * How often a {@link CommitReader} takes a step.
 *
 * @param every zero takes each commit
 * @param lastStep before the job started
 */
public record Pace(Duration every, Instant lastStep) implements Serializable {

  Instant due() {
    return after(lastStep);
  }

  /** When the step after one at this time is due. Without a pause, no clock decides that. */
  public Instant after(Instant step) {
    return every.isZero() ? Instant.MIN : step.plus(every);
  }
}
