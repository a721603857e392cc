package dev.refinery.sql.scalar;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.refinery.sql.algebra.Types;
import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;

/** Flink's internal numbers, to and from exact ones. */
public final class Numbers {
  private Numbers() {}

  /** A double is the shortest decimal that stands for it. */
  public static BigDecimal exact(Object number) {
    if (number instanceof DecimalData decimal) {
      return decimal.toBigDecimal();
    } else if (number instanceof Double || number instanceof Float) {
      if (!Double.isFinite(((Number) number).doubleValue())) {
        throw new RowFailure(number + " is no exact number");
      }
      return new BigDecimal(
          number instanceof Float single
              ? NumberOutput.toString(single.floatValue(), true)
              : NumberOutput.toString((double) (Double) number, true));
    }
    return BigDecimal.valueOf(((Number) number).longValue());
  }

  public static double toDouble(Object number) {
    return number instanceof DecimalData decimal
        ? decimal.toBigDecimal().doubleValue()
        : ((Number) number).doubleValue();
  }

  /**
   * As a value of any numeric type: rounded half up to a decimal's scale, and cut off for an
   * integer.
   */
  public static Object fit(BigDecimal value, LogicalType type) {
    if (Types.isFloating(type)) {
      return fit(value.doubleValue(), true, type);
    }
    // Rounding would first write out all the digits of a number such as 1e999999999.
    int whole = value.signum() == 0 ? 0 : value.precision() - value.scale();
    if (whole > DecimalType.MAX_PRECISION) {
      throw RowFailure.overflow(value.toString(), type);
    }
    BigDecimal near =
        whole < -DecimalType.MAX_PRECISION || value.signum() == 0 ? BigDecimal.ZERO : value;
    if (type instanceof DecimalType decimal) {
      DecimalData fitted =
          DecimalData.fromBigDecimal(near, decimal.getPrecision(), decimal.getScale());
      if (fitted != null) {
        return fitted;
      }
    } else if (near.toBigInteger().bitLength() < Long.SIZE) {
      return fit(near.longValue(), type);
    }
    throw RowFailure.overflow(value, type);
  }

  /** As a value of an integer type. */
  public static Object fit(long value, LogicalType type) {
    Number fitted =
        switch (type.getTypeRoot()) {
          case TINYINT -> (Number) (byte) value;
          case SMALLINT -> (Number) (short) value;
          case INTEGER, INTERVAL_YEAR_MONTH -> (Number) (int) value;
          default -> (Number) value;
        };
    if (fitted.longValue() != value) {
      throw RowFailure.overflow(value, type);
    }
    return fitted;
  }

  /** As a float or a double. It must not be infinite if it came {@code fromFinite} numbers. */
  public static Object fit(double value, boolean fromFinite, LogicalType type) {
    Number fitted = type instanceof FloatType ? (Number) (float) value : (Number) value;
    if (fromFinite && Double.isInfinite(fitted.doubleValue())) {
      throw RowFailure.overflow(Double.isFinite(value) ? value : "the result", type);
    }
    return fitted;
  }
}
