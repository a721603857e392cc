package dev.refinery.sql.aggregate;

import dev.refinery.rows.Varints;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Numbers;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Sums, averages and variances. Nothing is rounded until the result, so that depends neither on the
 * order of the rows nor on rows that came and went.
 */
final class Moments implements Accumulator {
  private static final int EXTRA_DIGITS = 40;

  private final Aggregation.Own function;
  private final Eval arg;
  private final LogicalType type;
  private final ExactSum sum = new ExactSum();
  private final @Nullable ExactSum squares;
  private long count;
  private long notNumbers;
  private long positiveInfinities;
  private long negativeInfinities;

  Moments(Aggregation.Own function, Eval arg, LogicalType type) {
    this.function = function;
    this.arg = arg;
    this.type = type;
    squares =
        function == Aggregation.Own.VAR_POP || function == Aggregation.Own.VAR_SAMP
            ? new ExactSum()
            : null;
  }

  @Override
  public void add(RowData row, long copies) {
    Object value = arg.of(row);
    if (value == null) {
      return;
    }
    count += copies;
    double floating =
        value instanceof Double || value instanceof Float ? ((Number) value).doubleValue() : 0;
    if (Double.isNaN(floating)) {
      notNumbers += copies;
    } else if (floating == Double.POSITIVE_INFINITY) {
      positiveInfinities += copies;
    } else if (floating == Double.NEGATIVE_INFINITY) {
      negativeInfinities += copies;
    } else {
      sum.add(value, copies, false);
      if (squares != null) {
        squares.add(value, copies, true);
      }
    }
  }

  @Override
  public @Nullable Object result() {
    if (count < (function == Aggregation.Own.VAR_SAMP ? 2 : 1)) {
      return null;
    } else if (notNumbers + positiveInfinities + negativeInfinities > 0) {
      boolean undefined =
          notNumbers > 0 || squares != null || (positiveInfinities > 0 && negativeInfinities > 0);
      return Numbers.fit(
          undefined
              ? Double.NaN
              : (positiveInfinities - negativeInfinities) * Double.POSITIVE_INFINITY,
          false,
          type);
    }
    BigDecimal total = sum.value();
    BigDecimal rows = BigDecimal.valueOf(count);
    if (squares != null) {
      BigDecimal freedom =
          function == Aggregation.Own.VAR_SAMP ? BigDecimal.valueOf(count - 1) : rows;
      total =
          quotient(squares.value().multiply(rows).subtract(total.pow(2)), rows.multiply(freedom));
    } else if (function == Aggregation.Own.AVG) {
      total =
          Types.isFloating(type)
              ? quotient(total, rows)
              : total.divide(rows, Types.scale(type), RoundingMode.HALF_UP);
    }
    return Numbers.fit(total, type);
  }

  /** With so many digits that one which is halfway between two doubles stays so. */
  private static BigDecimal quotient(BigDecimal total, BigDecimal rows) {
    return total.divide(rows, new MathContext(total.precision() + EXTRA_DIGITS));
  }

  @Override
  public void write(DataOutputSerializer out) throws IOException {
    for (long counter : new long[] {count, notNumbers, positiveInfinities, negativeInfinities}) {
      Varints.write(counter, out);
    }
    sum.write(out);
    if (squares != null) {
      squares.write(out);
    }
  }

  @Override
  public void read(DataInputDeserializer in) throws IOException {
    count = Varints.read(in);
    notNumbers = Varints.read(in);
    positiveInfinities = Varints.read(in);
    negativeInfinities = Varints.read(in);
    sum.read(in);
    if (squares != null) {
      squares.read(in);
    }
  }
}
