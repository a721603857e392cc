package dev.refinery.sql.scalar;

import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Sums, products and quotients of numbers, in which nothing wraps. */
final class Arithmetic {
  private static final Set<String> SIGNS = Set.of("+", "-", "*", "/", "%", "MOD");

  private Arithmetic() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    if (!SIGNS.contains(call.name())
        || !call.args().stream().allMatch(arg -> arg.type().is(LogicalTypeFamily.NUMERIC))) {
      return null;
    }
    char sign = call.is("MOD") ? '%' : call.name().charAt(0);
    LogicalType type = call.type();
    if (args.size() == 1) {
      Eval.Binary times = operation('*', call);
      return sign == '+' ? args.get(0) : Eval.strict(args.get(0), value -> times.apply(value, -1L));
    }
    return type.is(LogicalTypeFamily.NUMERIC)
        ? Eval.strict(args.get(0), args.get(1), operation(sign, call))
        : null;
  }

  private static Eval.Binary operation(char sign, Call call) {
    LogicalType type = call.type();
    if (Types.isFloating(type)) {
      return (one, other) -> ofDoubles(Numbers.toDouble(one), sign, Numbers.toDouble(other), type);
    } else if (call.args().stream().allMatch(arg -> Types.isInteger(arg.type()))) {
      return (one, other) ->
          Numbers.fit(
              ofIntegers(((Number) one).longValue(), sign, ((Number) other).longValue(), type),
              type);
    }
    int scale = Types.scale(type);
    return (one, other) ->
        Numbers.fit(ofDecimals(Numbers.exact(one), sign, Numbers.exact(other), scale), type);
  }

  /** Division by zero gives an infinity or NaN, as IEEE 754 says. */
  private static Object ofDoubles(double one, char sign, double other, LogicalType type) {
    double result =
        switch (sign) {
          case '+' -> one + other;
          case '-' -> one - other;
          case '*' -> one * other;
          case '/' -> one / other;
          default -> one % other;
        };
    return Numbers.fit(result, Double.isFinite(one) && Double.isFinite(other) && other != 0, type);
  }

  private static long ofIntegers(long one, char sign, long other, LogicalType type) {
    requireDivisor(sign, other != 0);
    try {
      return switch (sign) {
        case '+' -> Math.addExact(one, other);
        case '-' -> Math.subtractExact(one, other);
        case '*' -> Math.multiplyExact(one, other);
        case '/' -> other == -1 ? Math.negateExact(one) : one / other;
        default -> one % other;
      };
    } catch (ArithmeticException e) {
      throw RowFailure.overflow(one + " " + sign + " " + other, type);
    }
  }

  private static BigDecimal ofDecimals(BigDecimal one, char sign, BigDecimal other, int scale) {
    requireDivisor(sign, other.signum() != 0);
    return switch (sign) {
      case '+' -> one.add(other);
      case '-' -> one.subtract(other);
      case '*' -> one.multiply(other);
      case '/' -> one.divide(other, scale, RoundingMode.HALF_UP);
      default -> one.remainder(other);
    };
  }

  private static void requireDivisor(char sign, boolean isOne) {
    if (!isOne && (sign == '/' || sign == '%')) {
      throw new RowFailure("Division by zero");
    }
  }
}
