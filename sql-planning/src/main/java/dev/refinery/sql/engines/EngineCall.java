package dev.refinery.sql.engines;

import static java.util.stream.Collectors.joining;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Types;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * A call of an operator or a function, for another engine.
 *
 * @param function followed by its keywords, as in {@code EXTRACT YEAR}
 * @param args the operands as the plan has them
 */
record EngineCall(
    Engine engine, String function, List<Term> operands, List<Expr> args, LogicalType type) {

  /** Down to this scale, no engine trades a decimal's fraction for room. */
  private static final int SAFE_SCALE_MAX = 6;

  /** Letters whose other case is longer, or depends on the next letter; Trino maps one to one. */
  private static final String SPECIAL_LOWER =
      "[\u00DF\u0149\u01F0\u0390\u03B0\u0587\u1E96-\u1E9A\u1F50-\u1FFC\uFB00-\uFB17]";

  private static final String SPECIAL_UPPER = "[\u0130\u03A3]";

  /** Throws {@link Untranslatable} where the engine could give another value. */
  Term term() {
    String sql =
        switch (function) {
          case "CAST" -> operands.get(0).as(type).sql();
          case "+", "-", "*", "/", "MOD", "%" -> arithmetic();
          case "=", "<>", "<", "<=", ">", ">=" ->
              compare(operands.get(0), function, operands.get(1));
          case "AND", "OR" -> joined(" " + function + " ");
          case "||", "CONCAT" -> operands.stream().allMatch(Term::isText) ? joined(" || ") : null;
          case "NOT" -> "(NOT " + first() + ")";
          case "IS NULL" -> "(" + first() + " " + function + ")";
          case "IS TRUE" -> "coalesce(" + first() + ", false)";
          case "CASE" -> choice();
          case "COALESCE" ->
              operands.stream()
                  .map(each -> each.as(type).sql())
                  .collect(joining(", ", "coalesce(", ")"));
          case "ABS" -> type.is(LogicalTypeFamily.NUMERIC) ? "abs(" + first() + ")" : null;
          case "ROUND" -> round();
          case "ITEM" -> item();
          case "EXTRACT YEAR", "EXTRACT MONTH", "EXTRACT DAY" -> partOfDate();
          default -> operands.isEmpty() || !operands.get(0).isText() ? null : text();
        };
    if (sql == null) {
      throw new Untranslatable(
          operands.stream()
              .map(each -> each.type().copy(true).asSummaryString())
              .collect(joining(", ", function + " of (", ")")));
    }
    return new Term(engine, sql, type);
  }

  static String compare(Term left, String sign, Term right) {
    Engine engine = left.engine();
    if (Stream.of(left, right).anyMatch(side -> side.type().is(LogicalTypeRoot.DOUBLE))) {
      String one = left.as(new DoubleType()).sql();
      String other = right.as(new DoubleType()).sql();
      return engine.unless(
          engine.pick("isnan(%s) OR isnan(%s)", "is_nan(%s) OR is_nan(%s)").formatted(one, other),
          "NaN",
          one + " " + sign + " " + other);
    }
    boolean alike =
        (left.isExact() && right.isExact())
            || (left.isText() && right.isText())
            || (left.type().is(right.type().getTypeRoot())
                && (left.type().is(LogicalTypeFamily.DATETIME)
                    || left.type().is(LogicalTypeRoot.BOOLEAN)));
    if (!alike) {
      throw new Untranslatable(
          "a comparison of %s with %s"
              .formatted(left.type().asSummaryString(), right.type().asSummaryString()));
    }
    return "(" + left.sql() + " " + sign + " " + right.sql() + ")";
  }

  private @Nullable String arithmetic() {
    if (!operands.stream().allMatch(each -> each.type().is(LogicalTypeFamily.NUMERIC))) {
      return null;
    } else if (operands.size() == 1) {
      return "(" + function + " " + first() + ")";
    }
    Term left = operands.get(0);
    Term right = operands.get(1);
    boolean integers = left.isInteger() && right.isInteger();
    if (function.equals("MOD") || function.equals("%")) {
      return integers ? engine.cast(left.sql() + " % " + right.sql(), type) : null;
    } else if (type instanceof DecimalType result) {
      return ofDecimals(left.asDecimal(), right.asDecimal(), result);
    }
    String sign = integers && function.equals("/") ? engine.pick("DIV", "/") : function;
    return engine.cast(left.as(type).sql() + " " + sign + " " + right.as(type).sql(), type);
  }

  /** The engines agree on a result's type, and so on its rounding, until digits run out. */
  private @Nullable String ofDecimals(Term left, Term right, DecimalType result) {
    int one = getScale(left.type());
    int other = getScale(right.type());
    int exactScale = function.equals("*") ? one + other : Math.max(one, other);
    if (result.getPrecision() == DecimalType.MAX_PRECISION && function.equals("/")) {
      // They give the fraction whatever the dividend's digits leave. Too large a one fails.
      int whole = Types.whole(result) - other;
      return whole < 1
          ? null
          : engine.cast(
              left.as(new DecimalType(whole + one, one)).sql()
                  + " / "
                  + right.as(new DecimalType(DecimalType.MAX_PRECISION, other)).sql(),
              result);
    }
    boolean alike =
        result.getPrecision() < DecimalType.MAX_PRECISION
            || (result.getScale() == exactScale && exactScale <= SAFE_SCALE_MAX);
    return alike ? engine.cast(left.sql() + " " + function + " " + right.sql(), result) : null;
  }

  private String choice() {
    StringBuilder sql = new StringBuilder("CASE");
    for (int i = 0; i + 1 < operands.size(); i += 2) {
      sql.append(" WHEN ").append(operands.get(i).sql());
      sql.append(" THEN ").append(operands.get(i + 1).as(type).sql());
    }
    return sql + " ELSE " + operands.get(operands.size() - 1).as(type).sql() + " END";
  }

  /** A CAST to a decimal rounds half up everywhere, which not every ROUND of a double does. */
  private @Nullable String round() {
    int digits = operands.size() == 1 ? 0 : (int) Literal.integer(args.get(1)).orElse(-1);
    Term value = operands.get(0);
    if (digits < 0 || digits > DecimalType.MAX_PRECISION) {
      return null;
    }
    String rounded = value.as(new DecimalType(DecimalType.MAX_PRECISION, digits)).sql();
    return engine.cast(rounded, type);
  }

  private @Nullable String item() {
    LogicalType from = operands.get(0).type();
    boolean alike =
        from.is(LogicalTypeRoot.ARRAY)
            ? Literal.integer(args.get(1)).orElse(0) > 0
            : from.is(LogicalTypeRoot.MAP) && operands.get(1).isText();
    return alike ? engine.pick("try_element_at", "element_at") + joined(", ") : null;
  }

  private @Nullable String partOfDate() {
    Term value = operands.get(0);
    String part = function.substring("EXTRACT ".length());
    return value.type().isAnyOf(LogicalTypeRoot.DATE, LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
        ? engine.cast(part + "(" + value.as(new DateType()).sql() + ")", type)
        : null;
  }

  private @Nullable String text() {
    return switch (function) {
      case "UPPER" -> inCase("upper", SPECIAL_LOWER);
      case "LOWER" -> inCase("lower", SPECIAL_UPPER);
      case "CHAR_LENGTH", "CHARACTER_LENGTH" -> engine.cast("length(" + first() + ")", type);
      case "TRIM BOTH", "TRIM LEADING", "TRIM TRAILING" ->
          args.get(0).equals(Literal.of(" "))
              ? "trim(%s ' ' FROM %s)"
                  .formatted(function.substring("TRIM ".length()), operands.get(1).sql())
              : null;
      case "SUBSTRING", "SUBSTR" ->
          args.stream().skip(1).allMatch(number -> Literal.integer(number).orElse(0) > 0)
              ? "substr" + joined(", ")
              : null;
      case "REPLACE" ->
          Literal.text(args.get(1)).orElse("").isEmpty() ? null : "replace" + joined(", ");
      default -> null;
    };
  }

  private String inCase(String name, String special) {
    String sql = name + "(" + first() + ")";
    return engine.pick(
        sql,
        engine.unless(
            "regexp_like(" + first() + ", " + engine.text(special) + ")",
            "a letter whose case has special rules",
            sql));
  }

  private String first() {
    return operands.get(0).sql();
  }

  private String joined(String separator) {
    return operands.stream().map(Term::sql).collect(joining(separator, "(", ")"));
  }
}
