package dev.refinery.sql.algebra;

import java.io.Serializable;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a partition that a window function sees, by their distance from the current row:
 * negative before it, and null without bound.
 *
 * @param rows whether distance counts rows, or else is the difference in the first ordered value,
 *     which is in microseconds for times
 */
public record Frame(boolean rows, @Nullable BigDecimal start, @Nullable BigDecimal end)
    implements Serializable {
  public static final Frame WHOLE = new Frame(true, null, null);

  /** Up to the current row. */
  public static final Frame RUNNING = upTo(0);

  /** Up to the last of the current row's peers. */
  public static final Frame DEFAULT = new Frame(false, null, BigDecimal.ZERO);

  public static Frame upTo(long distance) {
    return new Frame(true, null, BigDecimal.valueOf(distance));
  }

  public static Frame at(long distance) {
    return new Frame(true, BigDecimal.valueOf(distance), BigDecimal.valueOf(distance));
  }

  /** The same rows in the opposite order. */
  public Frame reversed() {
    return new Frame(
        rows, end == null ? null : end.negate(), start == null ? null : start.negate());
  }

  public boolean measuresValues() {
    return !rows && ((start != null && start.signum() != 0) || (end != null && end.signum() != 0));
  }
}
