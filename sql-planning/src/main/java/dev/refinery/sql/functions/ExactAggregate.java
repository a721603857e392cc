package dev.refinery.sql.functions;

import java.math.BigInteger;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG of doubles with no rounding until the end, so that the result depends neither on the
 * order of the rows nor on rows that came and went.
 */
public abstract class ExactAggregate extends AggregateFunction<Double, ExactAggregate.Total> {
  public static final String SUM = "EXACT_SUM";
  public static final String AVG = "EXACT_AVG";
  private static final long serialVersionUID = 1L;
  private static final int FRACTION_BITS = 52;

  /** The finite values add up to {@code mantissa * 2^exponent}. Flink needs the fields public. */
  public static final class Total {
    public byte[] mantissa = {0};
    public int exponent;
    public long count;
    public long notNumbers;
    public long positiveInfinities;
    public long negativeInfinities;
  }

  /** The sum. */
  public static final class Sum extends ExactAggregate {
    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable Double getValue(Total total) {
      return total.count == 0 ? null : sum(total);
    }
  }

  /** The sum divided by the count. */
  public static final class Average extends ExactAggregate {
    private static final long serialVersionUID = 1L;

    @Override
    public @Nullable Double getValue(Total total) {
      return total.count == 0 ? null : sum(total) / total.count;
    }
  }

  @Override
  public Total createAccumulator() {
    return new Total();
  }

  public void accumulate(Total total, @Nullable Number value) {
    add(total, value, 1);
  }

  public void retract(Total total, @Nullable Number value) {
    add(total, value, -1);
  }

  private static void add(Total total, @Nullable Number number, int sign) {
    if (number == null) {
      return;
    }
    double value = number.doubleValue();
    total.count += sign;
    if (Double.isNaN(value)) {
      total.notNumbers += sign;
    } else if (value == Double.POSITIVE_INFINITY) {
      total.positiveInfinities += sign;
    } else if (value == Double.NEGATIVE_INFINITY) {
      total.negativeInfinities += sign;
    } else if (value != 0) {
      int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
      BigInteger mantissa = BigInteger.valueOf(sign * (long) Math.scalb(value, -exponent));
      int lowest = Math.min(exponent, total.exponent);
      total.mantissa =
          new BigInteger(total.mantissa)
              .shiftLeft(total.exponent - lowest)
              .add(mantissa.shiftLeft(exponent - lowest))
              .toByteArray();
      total.exponent = lowest;
    }
  }

  static double sum(Total total) {
    if (total.notNumbers > 0 || (total.positiveInfinities > 0 && total.negativeInfinities > 0)) {
      return Double.NaN;
    } else if (total.positiveInfinities > 0) {
      return Double.POSITIVE_INFINITY;
    } else if (total.negativeInfinities > 0) {
      return Double.NEGATIVE_INFINITY;
    }
    BigInteger mantissa = new BigInteger(total.mantissa);
    BigInteger size = mantissa.abs();
    // Keep 64 bits, and mark in the last one that more followed, so that rounding happens once.
    int dropped = Math.max(0, size.bitLength() - Long.SIZE);
    BigInteger kept = size.shiftRight(dropped);
    if (dropped > 0 && size.getLowestSetBit() < dropped) {
      kept = kept.setBit(0);
    }
    return mantissa.signum() * Math.scalb(kept.doubleValue(), total.exponent + dropped);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    DataType total = types.createDataType(Total.class);
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.sequence(InputTypeStrategies.ANY))
        .accumulatorTypeStrategy(TypeStrategies.explicit(total))
        .outputTypeStrategy(
            call -> {
              if (!call.getArgumentDataTypes()
                  .get(0)
                  .getLogicalType()
                  .is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                throw call.newValidationError("An exact sum takes FLOAT or DOUBLE.");
              }
              return Optional.of(DataTypes.DOUBLE());
            })
        .build();
  }
}
