package dev.refinery.sql.scalar;

import com.google.common.primitives.Ints;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Functions of numbers. Outside its domain, one gives NaN, and at a pole an infinity. */
final class Maths {
  /** No double has a digit further from its point. */
  private static final int PLACES_MAX = 400;

  private Maths() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    if (!call.args().stream().allMatch(arg -> arg.type().is(LogicalTypeFamily.NUMERIC))) {
      return null;
    }
    LogicalType type = call.type();
    return switch (call.name()) {
      case "ABS" -> unary(args, type, Math::abs, BigDecimal::abs);
      case "SIGN" -> unary(args, type, Math::signum, value -> BigDecimal.valueOf(value.signum()));
      case "FLOOR" ->
          unary(args, type, Math::floor, value -> value.setScale(0, RoundingMode.FLOOR));
      case "CEIL" ->
          unary(args, type, Math::ceil, value -> value.setScale(0, RoundingMode.CEILING));
      case "ROUND" -> rounded(args, type, RoundingMode.HALF_UP);
      case "TRUNCATE" -> rounded(args, type, RoundingMode.DOWN);
      case "SQRT" -> ofDouble(args, Math::sqrt);
      case "EXP" -> ofDouble(args, Math::exp);
      case "SINH" -> ofDouble(args, Math::sinh);
      case "COSH" -> ofDouble(args, Math::cosh);
      case "DEGREES" -> ofDouble(args, Math::toDegrees);
      case "LOG10" -> ofDouble(args, Math::log10);
      case "LOG2" -> ofDouble(args, value -> log(2, value));
      case "LN", "LOG" ->
          args.size() == 1
              ? ofDouble(args, Math::log)
              : Args.strict(args, a -> log(Numbers.toDouble(a.get(0)), Numbers.toDouble(a.get(1))));
      case "ATAN2" ->
          Args.strict(
              args, a -> Math.atan2(Numbers.toDouble(a.get(0)), Numbers.toDouble(a.get(1))));
      case "POWER" ->
          Args.strict(
              args,
              a -> {
                double base = Numbers.toDouble(a.get(0));
                double exponent = Numbers.toDouble(a.get(1));
                return Numbers.fit(
                    base == 1 ? 1 : Math.pow(base, exponent),
                    base != 0 && Double.isFinite(base) && Double.isFinite(exponent),
                    type);
              });
      default -> null;
    };
  }

  private static Eval unary(
      List<Eval> args,
      LogicalType type,
      DoubleUnaryOperator floating,
      UnaryOperator<BigDecimal> exact) {
    return Eval.strict(
        args.get(0),
        Types.isFloating(type)
            ? value -> Numbers.fit(floating.applyAsDouble(Numbers.toDouble(value)), false, type)
            : value -> Numbers.fit(exact.apply(Numbers.exact(value)), type));
  }

  private static Eval ofDouble(List<Eval> args, DoubleUnaryOperator function) {
    return Eval.strict(
        args.get(0),
        value -> {
          double number = Numbers.toDouble(value);
          return Numbers.fit(
              function.applyAsDouble(number), number != 0 && Double.isFinite(number), Types.DOUBLE);
        });
  }

  private static Eval rounded(List<Eval> args, LogicalType type, RoundingMode mode) {
    return Args.strict(
        args,
        a -> {
          int places = Ints.constrainToRange(a.count(1, 0), -PLACES_MAX, PLACES_MAX);
          return Types.isFloating(type) && !Double.isFinite(Numbers.toDouble(a.get(0)))
              ? a.get(0)
              : Numbers.fit(Numbers.exact(a.get(0)).setScale(places, mode), type);
        });
  }

  /** A quotient of logarithms can miss a whole power, which FLOOR would then lose. */
  private static double log(double base, double value) {
    double result = Math.log(value) / Math.log(base);
    return Math.pow(base, Math.rint(result)) == value ? Math.rint(result) : result;
  }
}
