package dev.refinery.sql.scalar;

import java.math.BigDecimal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * An expression has no value for a row. Many rows may fail for a moment, so it has no stack trace.
 */
public final class RowFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RowFailure(String message) {
    super(message, null, false, false);
  }

  static RowFailure unreadable(String text, LogicalType type) {
    return new RowFailure("Cannot read '%s' as %s".formatted(text, type.copy(true).asSummaryString()));
  }

  /** {@code value} is the exact result, or the expression that gives it. */
  public static RowFailure overflow(Object value, LogicalType type) {
    return new RowFailure(
        "Numeric overflow: %s does not fit %s"
            .formatted(
                value instanceof BigDecimal exact ? exact.toPlainString() : value,
                type.copy(true).asSummaryString()));
  }
}
