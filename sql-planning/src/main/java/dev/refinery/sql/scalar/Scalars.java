package dev.refinery.sql.scalar;

import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Operator;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.NullType;
import org.jspecify.annotations.Nullable;

/**
 * Refinery's own scalar functions: the common ones, which need no generated code, and those for
 * which Flink's value can be wrong. Flink's code runs the rest.
 */
public final class Scalars {
  /** Some functions. */
  interface Family {
    /** Null for a call that is not of this family, by its name or its types. */
    @Nullable Eval implement(Call call, List<Eval> args);
  }

  private static final List<Family> FAMILIES =
      List.of(
          Logic::implement,
          Comparisons::implement,
          Arithmetic::implement,
          Maths::implement,
          Casts::implement,
          Calendar::implement,
          TimeText::implement,
          Texts::implement,
          Patterns::implement,
          Containers::implement,
          Json::implement,
          Plumbing::implement);

  private Scalars() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    return FAMILIES.stream()
        .map(family -> family.implement(call, args))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * Whether Refinery has this call's function for these types. Throws a {@link RowFailure} where a
   * constant argument is a mistake, such as an unknown time zone.
   */
  public static boolean has(Call call) {
    return implement(call, Collections.nCopies(call.args().size(), row -> null)) != null;
  }

  /** The value of a call whose arguments are constants, unless it fails; else the call. */
  public static Expr fold(Call call) {
    if (!(call.operator() instanceof Operator.Own)
        || !call.type().getChildren().isEmpty()
        || !call.args().stream().allMatch(Literal.class::isInstance)) {
      return call;
    }
    try {
      return new Literal(
          new Evaluator().compile(call, List.of()).of(new GenericRowData(0)), call.type());
    } catch (RowFailure e) {
      return call;
    }
  }

  /** Converts a value where SQL does so without being asked. */
  public static Expr cast(Expr value, LogicalType type) {
    return cast("CAST", value, type);
  }

  /** The same, with null for a value that does not fit. */
  public static Expr tryCast(Expr value, LogicalType type) {
    return cast("TRY_CAST", value, type);
  }

  private static Expr cast(String function, Expr value, LogicalType type) {
    if (value.type().equals(Types.plain(type))) {
      return value;
    } else if (value.type() instanceof NullType
        || (value instanceof Literal literal && literal.value() == null)) {
      return Literal.nullOf(type);
    }
    Call call = Call.of(function, type, value);
    Casts.implicit(value.type(), call.type());
    return fold(call);
  }

  /** Whether a cast to this type cuts or pads text or bytes. */
  public static boolean hasLength(LogicalType type) {
    return type.isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING)
        ? !type.copy(true).equals(Types.plain(type))
        : type.getChildren().stream().anyMatch(Scalars::hasLength);
  }

  /** A struct's field. */
  public static Expr field(Expr struct, int index) {
    return Call.of("FIELD", struct.type().getChildren().get(index), struct, Literal.of(index));
  }

  /** The value in the one spelling that equal values have, so that its bytes can be a key. */
  public static Expr canonical(Expr value) {
    return Types.hasSpellings(value.type()) && !value.is("CANONICAL")
        ? fold(Call.of("CANONICAL", value.type(), value))
        : value;
  }

  /** Bytes that sort as the values do. They go as text, as Flink cannot rank by bytes. */
  public static Expr sortKey(List<SortField> order) {
    return Call.of(
        "SORT_KEY",
        Types.STRING,
        order.stream()
            .flatMap(
                field ->
                    Stream.of(
                        field.value(),
                        new Literal(field.descending(), Types.BOOLEAN),
                        new Literal(field.nullsFirst(), Types.BOOLEAN)))
            .toList());
  }
}
