package dev.refinery.sql.scalar;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.refinery.sql.algebra.Types;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;

/** Flink's internal numbers, to and from exact ones. */
public final class Numbers {
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)[-+]?(nan|inf|infinity)");

  private Numbers() {}

  /** A double is the shortest decimal that stands for it. */
  public static BigDecimal exact(Object number) {
    if (number instanceof DecimalData decimal) {
      return decimal.toBigDecimal();
    } else if (number instanceof Double || number instanceof Float) {
      if (!Double.isFinite(((Number) number).doubleValue())) {
        throw new RowFailure(number + " is no exact number");
      }
      return new BigDecimal(text(number));
    }
    return BigDecimal.valueOf(((Number) number).longValue());
  }

  /** Java 17 writes some doubles with more digits than they need. */
  static String text(Object number) {
    if (number instanceof Float single) {
      return NumberOutput.toString(single.floatValue(), true);
    }
    return number instanceof Double wide
        ? NumberOutput.toString(wide.doubleValue(), true)
        : number.toString();
  }

  /** For CAST. */
  static Object read(String text, LogicalType type) {
    String number = text.strip();
    if (Types.isFloating(type) && NOT_FINITE.matcher(number).matches()) {
      double infinity = number.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      return fit(number.toLowerCase(Locale.ROOT).endsWith("nan") ? Double.NaN : infinity, false, type);
    }
    try {
      BigDecimal exact = new BigDecimal(number);
      return Types.isFloating(type) && exact.signum() == 0 && number.startsWith("-")
          ? fit(-0.0, false, type)
          : fit(exact, type);
    } catch (NumberFormatException e) {
      throw RowFailure.unreadable(text, type);
    }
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
      double near = type instanceof FloatType ? value.floatValue() : value.doubleValue();
      if (Double.isInfinite(near)) {
        throw RowFailure.overflow(value.toString(), type);
      }
      return fit(near, true, type);
    }
    // Rounding would first write out all the digits of a number such as 1e999999999.
    long whole = value.signum() == 0 ? 0 : (long) value.precision() - value.scale();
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
