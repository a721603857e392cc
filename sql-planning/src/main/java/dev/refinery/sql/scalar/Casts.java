package dev.refinery.sql.scalar;

import static java.util.Objects.requireNonNull;

import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Types;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.jspecify.annotations.Nullable;

/** CAST and TRY_CAST. A value that does not fit its new type fails, or is null. */
final class Casts {
  private Casts() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    boolean lenient = call.name().startsWith("TRY_");
    Eval.Unary cast =
        switch (call.name()) {
          case "CAST", "TRY_CAST" -> of(call.arg(0).type(), call.type());
          // The second argument spells the type with its lengths, which a call's own type lacks.
          case "CAST SIZED", "TRY_CAST SIZED" ->
              of(
                  call.arg(0).type(),
                  LogicalTypeParser.parse(
                      Literal.text(call.arg(1)).orElseThrow(), Casts.class.getClassLoader()));
          default -> null;
        };
    if (cast == null) {
      return null;
    }
    return Eval.strict(
        args.get(0),
        !lenient
            ? cast
            : value -> {
              try {
                return cast.apply(value);
              } catch (RowFailure e) {
                return null;
              }
            });
  }

  /** A call's arguments, each as the type for its index. */
  static List<Eval> all(Call call, List<Eval> args, IntFunction<LogicalType> types) {
    return IntStream.range(0, args.size())
        .mapToObj(i -> Eval.strict(args.get(i), implicit(call.arg(i).type(), types.apply(i))))
        .toList();
  }

  static Eval.Unary implicit(LogicalType from, LogicalType to) {
    Eval.Unary cast = of(from, to);
    if (cast == null) {
      throw new ValidationException(
          "Cannot apply a value of %s where %s is needed"
              .formatted(from.asSummaryString(), to.asSummaryString()));
    }
    return cast;
  }

  private static Eval.@Nullable Unary of(LogicalType from, LogicalType to) {
    if (from.equals(to)
        || from instanceof NullType
        || (from.is(LogicalTypeFamily.INTERVAL) && from.is(to.getTypeRoot()))) {
      return value -> value;
    } else if (to.getChildren().isEmpty() && Scalars.hasLength(to)) {
      Eval.Unary whole = of(from, Types.plain(to));
      boolean mayCut = Types.plain(to).equals(from);
      return whole == null ? null : value -> sized(requireNonNull(whole.apply(value)), to, mayCut);
    } else if (!to.isNullable()) {
      return of(from, to.copy(true));
    } else if (from.is(LogicalTypeFamily.NUMERIC) && to.is(LogicalTypeFamily.NUMERIC)) {
      return ofNumber(from, to);
    } else if (!to.getChildren().isEmpty()) {
      return from.is(to.getTypeRoot()) && from.getChildren().size() == to.getChildren().size()
          ? ofParts(from, to)
          : null;
    }
    if (Types.isText(from)) {
      return fromText(to);
    } else if (Types.isText(to)) {
      Function<Object, String> writer = toText(from);
      return writer == null ? null : value -> StringData.fromString(writer.apply(value));
    } else if (from.is(LogicalTypeFamily.DATETIME) && to.is(LogicalTypeFamily.DATETIME)) {
      return value -> Calendar.value(Calendar.moment(from, value), to);
    } else if (from instanceof BooleanType && to.is(LogicalTypeFamily.NUMERIC)) {
      return value -> Numbers.fit((Boolean) value ? BigDecimal.ONE : BigDecimal.ZERO, to);
    } else if (from.is(LogicalTypeFamily.NUMERIC) && to instanceof BooleanType) {
      return value -> Numbers.toDouble(value) != 0;
    }
    return null;
  }

  /** As in standard SQL, text is cut to a length, but a number or a date must fit it. */
  private static Object sized(Object value, LogicalType type, boolean mayCut) {
    int limit = LogicalTypeChecks.getLength(type);
    int length = value instanceof byte[] bytes ? bytes.length : Texts.length(value.toString());
    if (length > limit && !mayCut) {
      throw RowFailure.overflow(value instanceof byte[] ? length + " bytes" : value, type);
    }
    boolean pads = type.isAnyOf(LogicalTypeRoot.CHAR, LogicalTypeRoot.BINARY);
    int size = pads ? limit : Math.min(limit, length);
    return value instanceof byte[] bytes
        ? Arrays.copyOf(bytes, size)
        : StringData.fromString(Texts.pad(value.toString(), size, " ", false));
  }

  private static Eval.@Nullable Unary fromText(LogicalType to) {
    if (to.is(LogicalTypeFamily.NUMERIC)) {
      return text -> Numbers.read(text.toString(), to);
    } else if (to.is(LogicalTypeFamily.DATETIME)) {
      return text -> TimeText.cast(text.toString(), to);
    } else if (to instanceof BooleanType) {
      return text ->
          switch (text.toString().strip().toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw RowFailure.unreadable(text.toString(), to);
          };
    }
    return to.is(LogicalTypeFamily.BINARY_STRING) ? text -> ((StringData) text).toBytes() : null;
  }

  private static @Nullable Function<Object, String> toText(LogicalType from) {
    if (from.is(LogicalTypeFamily.NUMERIC)) {
      return Numbers::text;
    } else if (from.is(LogicalTypeFamily.DATETIME)) {
      return value -> TimeText.write(Calendar.moment(from, value), from);
    } else if (from instanceof BooleanType) {
      return value -> (Boolean) value ? "TRUE" : "FALSE";
    }
    return from.is(LogicalTypeFamily.BINARY_STRING)
        ? bytes -> Texts.decode((byte[]) bytes, StandardCharsets.UTF_8)
        : null;
  }

  private static Eval.Unary ofNumber(LogicalType from, LogicalType to) {
    if (Types.isFloating(to)) {
      return value -> {
        double number = Numbers.toDouble(value);
        return Numbers.fit(number, Double.isFinite(number), to);
      };
    } else if (Types.isInteger(to) && Types.isInteger(from)) {
      return value -> Numbers.fit(((Number) value).longValue(), to);
    }
    return value -> Numbers.fit(Numbers.exact(value), to);
  }

  private static Eval.@Nullable Unary ofParts(LogicalType from, LogicalType to) {
    List<Eval.Unary> parts = new ArrayList<>();
    for (int i = 0; i < to.getChildren().size(); i++) {
      Eval.Unary part = of(from.getChildren().get(i), to.getChildren().get(i));
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    return value -> Nested.map(from, to, value, (index, part) -> parts.get(index).apply(part));
  }
}
