package dev.refinery.sql.scalar;

import static java.util.Objects.requireNonNull;

import dev.refinery.rows.SortKey;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Types;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;
import org.jspecify.annotations.Nullable;

/** Compares values in the order of {@link SortKey}. Exact numbers may be of different types. */
public final class Comparisons {
  private Comparisons() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    return switch (call.name()) {
      case "=" -> compare(call, args, sign -> sign == 0);
      case "<>" -> compare(call, args, sign -> sign != 0);
      case "<" -> compare(call, args, sign -> sign < 0);
      case "<=" -> compare(call, args, sign -> sign <= 0);
      case ">" -> compare(call, args, sign -> sign > 0);
      case ">=" -> compare(call, args, sign -> sign >= 0);
      case Conditions.SAME -> {
        Comparator<@Nullable Object> order = Comparator.nullsFirst(order(call.arg(0).type()));
        yield row -> order.compare(args.get(0).of(row), args.get(1).of(row)) == 0;
      }
      case "GREATEST", "LEAST" -> {
        Comparator<Object> order = order(call.type());
        Comparator<Object> best = call.is("LEAST") ? order.reversed() : order;
        yield Eval.strict(
            Casts.all(call, args, i -> call.type()),
            values -> Collections.max(Arrays.asList(values), best));
      }
      case "IN" -> {
        Set<Object> constants = new TreeSet<>(order(call.arg(0).type()));
        call.args().stream()
            .skip(1)
            .forEach(arg -> constants.add(requireNonNull(((Literal) arg).value())));
        yield Eval.strict(args.get(0), constants::contains);
      }
      default -> null;
    };
  }

  private static Eval compare(Call call, List<Eval> args, IntPredicate test) {
    Comparator<Object> order = order(call.arg(0).type());
    return Eval.strict(
        args.get(0), args.get(1), (one, other) -> test.test(order.compare(one, other)));
  }

  /** Of values that {@link #comparable} has given. */
  static Comparator<Object> order(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Comparator.comparing(Boolean.class::cast);
      case FLOAT, DOUBLE ->
          Comparator.comparingDouble(value -> ((Number) value).doubleValue() + 0.0);
      case DECIMAL -> Comparator.comparing(DecimalData.class::cast);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          Comparator.comparing(TimestampData.class::cast);
      case CHAR, VARCHAR ->
          (one, other) -> compareText((BinaryStringData) one, (BinaryStringData) other);
      case BINARY, VARBINARY -> Comparator.comparing(byte[].class::cast, Arrays::compareUnsigned);
      case ARRAY, MAP, ROW -> {
        SortKey key = new SortKey(List.of(SortKey.Field.ascending(type)));
        yield Comparator.comparing(key::of, Arrays::compareUnsigned);
      }
      default -> Comparator.comparingLong(value -> ((Number) value).longValue());
    };
  }

  /** Where both are Java strings, Flink compares their UTF-16, whose order is another. */
  private static int compareText(BinaryStringData one, BinaryStringData other) {
    return one.getJavaObject() == null || other.getJavaObject() == null
        ? one.compareTo(other)
        : Arrays.compareUnsigned(one.toBytes(), other.toBytes());
  }

  /** A comparison of two values that SQL's validator has let pass. */
  public static Expr compare(Expr left, String sign, Expr right) {
    return Scalars.fold(
        Call.of(sign, Types.BOOLEAN, comparable(left, right), comparable(right, left)));
  }

  /** One value of a comparison, converted as far as the other makes that necessary. */
  public static Expr comparable(Expr value, Expr other) {
    LogicalType own = value.type();
    LogicalType theirs = other.type();
    if (own instanceof NullType) {
      return Literal.nullOf(theirs instanceof NullType ? Types.BOOLEAN : theirs);
    } else if (theirs instanceof NullType) {
      return value;
    } else if (Types.isText(own) && !Types.isText(theirs)) {
      if (theirs.is(LogicalTypeFamily.NUMERIC)) {
        throw new ValidationException("Cannot apply a comparison to text and a number");
      }
      return Scalars.cast(
          value,
          theirs.is(LogicalTypeFamily.TIMESTAMP)
              ? new TimestampType(TimestampType.MAX_PRECISION)
              : theirs);
    } else if (Types.isFloating(theirs) && own.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return Scalars.cast(
          value, theirs instanceof FloatType && value instanceof Literal ? theirs : Types.DOUBLE);
    } else if (Types.isInteger(own) && theirs instanceof DecimalType) {
      return Scalars.cast(value, Types.decimal(Types.whole(own), 0));
    } else if (own instanceof DateType && theirs.is(LogicalTypeFamily.TIMESTAMP)) {
      return Scalars.cast(value, theirs);
    }
    return own.getChildren().isEmpty() ? value : Scalars.cast(value, common(own, theirs));
  }

  /** A type in which values of both, if equal, have the same bytes. Others may not fit it. */
  public static LogicalType common(LogicalType one, LogicalType other) {
    if (one instanceof DecimalType && other instanceof DecimalType) {
      int scale = Math.max(Types.scale(one), Types.scale(other));
      return new DecimalType(
          Math.min(
              DecimalType.MAX_PRECISION, Math.max(Types.whole(one), Types.whole(other)) + scale),
          scale);
    } else if (one.is(LogicalTypeFamily.TIMESTAMP) && !one.equals(other)) {
      return new TimestampType(
          Math.max(LogicalTypeChecks.getPrecision(one), LogicalTypeChecks.getPrecision(other)));
    }
    return Types.plain(
        LogicalTypeMerging.findCommonType(List.of(one, other))
            .orElseThrow(
                () ->
                    new ValidationException(
                        "Cannot apply a comparison to %s and %s"
                            .formatted(one.asSummaryString(), other.asSummaryString()))));
  }
}
