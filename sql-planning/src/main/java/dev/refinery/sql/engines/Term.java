package dev.refinery.sql.engines;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getScale;

import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * An expression in another engine's SQL that can stand as an operand, with its type in Refinery. It
 * gives Refinery's value or fails.
 */
record Term(Engine engine, String sql, LogicalType type) {
  private static final int COMPACT_DIGITS_MAX = 18;
  private static final int DOUBLE_DIGITS = 15;

  Term with(String other, LogicalType otherType) {
    return new Term(engine, other, otherType);
  }

  boolean isInteger() {
    return type.is(LogicalTypeFamily.INTEGER_NUMERIC);
  }

  boolean isExact() {
    return type.is(LogicalTypeFamily.EXACT_NUMERIC);
  }

  boolean isText() {
    return type.is(LogicalTypeFamily.CHARACTER_STRING);
  }

  /** An exact number as the decimal that arithmetic takes it for. */
  Term asDecimal() {
    return as(new DecimalType(getPrecision(type), getScale(type)));
  }

  /** Refinery's CAST. Throws {@link Untranslatable} where the engine's could give another value. */
  Term as(LogicalType target) {
    if (spelling(type).equals(spelling(target))) {
      return with(sql, target);
    }
    String cast =
        switch (target.getTypeRoot()) {
          case TINYINT, SMALLINT, INTEGER, BIGINT -> toInteger(target);
          case DECIMAL -> isExact() || isText() || isDouble() ? engine.cast(sql, target) : null;
          case DOUBLE -> reachesDoubleAlike() ? engine.cast(sql, target) : null;
          case VARCHAR -> toText((VarCharType) target);
          case DATE -> toDate(target);
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> toTimestamp(target);
          default -> null;
        };
    if (cast == null) {
      throw new Untranslatable("a CAST from %s to %s".formatted(spelling(type), spelling(target)));
    }
    return with(cast, target);
  }

  private boolean isDouble() {
    return type.is(LogicalTypeRoot.DOUBLE);
  }

  /** Trino would round. */
  private @Nullable String toInteger(LogicalType target) {
    if (isInteger() || isText()) {
      return engine.cast(sql, target);
    }
    return isExact() || isDouble()
        ? engine.cast(engine.pick(sql, "truncate(" + sql + ")"), target)
        : null;
  }

  /** An engine may round twice for a decimal that fits a long but not a double. */
  private boolean reachesDoubleAlike() {
    if (type instanceof DecimalType decimal) {
      return decimal.getPrecision() <= DOUBLE_DIGITS || decimal.getPrecision() > COMPACT_DIGITS_MAX;
    }
    return type.is(LogicalTypeFamily.NUMERIC) || isText();
  }

  private @Nullable String toText(VarCharType target) {
    int length = target.getLength();
    if (isText()) {
      return getLength(type) <= length ? sql : "substr(" + sql + ", 1, " + length + ")";
    }
    return (isExact() || type.is(LogicalTypeRoot.DATE)) && length == VarCharType.MAX_LENGTH
        ? engine.cast(sql, target)
        : null;
  }

  private @Nullable String toDate(LogicalType target) {
    if (type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)) {
      return engine.cast(inUtc(), target);
    }
    return type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE) ? engine.cast(sql, target) : null;
  }

  private @Nullable String toTimestamp(LogicalType target) {
    boolean local = target.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
    if (type.is(LogicalTypeRoot.DATE)) {
      return local ? engine.cast(sql, target) : null;
    } else if (!type.is(LogicalTypeFamily.TIMESTAMP) || getPrecision(type) > getPrecision(target)) {
      return null;
    }
    if (type.is(target.getTypeRoot())) {
      return sql;
    }
    return local ? inUtc() : null;
  }

  /** An instant's date and time in UTC, whatever the zone of the reader's session. */
  private String inUtc() {
    return engine.pick(
        "timestampadd(MICROSECOND, unix_micros(" + sql + "), TIMESTAMP_NTZ '1970-01-01 00:00:00')",
        "CAST(at_timezone(" + sql + ", 'UTC') AS TIMESTAMP(6))");
  }

  private static String spelling(LogicalType type) {
    return type.asSummaryString().replace(" NOT NULL", "");
  }
}
