package dev.refinery.sql.calcite;

import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.scalar.Numbers;
import dev.refinery.sql.text.Inexact;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;

/** Reads constants. */
final class Literals {
  private Literals() {}

  static Literal of(SqlLiteral literal, LogicalType type) {
    return new Literal(literal.getValue() == null ? null : value(literal, type), type);
  }

  private static Object value(SqlLiteral literal, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> literal.booleanValue();
      case VARCHAR -> StringData.fromString(literal.getValueAs(String.class));
      case VARBINARY -> literal.getValueAs(byte[].class);
      case DATE -> literal.getValueAs(DateString.class).getDaysSinceEpoch();
      case TIME_WITHOUT_TIME_ZONE -> literal.getValueAs(TimeString.class).getMillisOfDay();
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampData.fromLocalDateTime(
              LocalDateTime.parse(
                  literal.getValueAs(TimestampString.class).toString().replace(' ', 'T')));
      case INTERVAL_YEAR_MONTH, INTERVAL_DAY_TIME ->
          Numbers.fit(length(literal.getValueAs(SqlIntervalLiteral.IntervalValue.class)), type);
      default -> Numbers.fit(literal.getValueAs(BigDecimal.class), type);
    };
  }

  /** In months or milliseconds. Calcite reads a quarter as a month, and a week as nothing. */
  private static long length(SqlIntervalLiteral.IntervalValue interval) {
    String text = interval.getIntervalLiteral();
    if (text.matches(".*\\.\\d{3}0*[1-9]\\d*")) {
      throw new Inexact(
          "an interval counts whole milliseconds. For less, use TIMESTAMPADD(MICROSECOND, n, t).",
          "INTERVAL");
    }
    return interval.getSign()
        * switch (interval.getIntervalQualifier().timeUnitRange) {
          case QUARTER -> 3 * Long.parseLong(text);
          case WEEK -> Duration.ofDays(7 * Long.parseLong(text)).toMillis();
          case YEAR, YEAR_TO_MONTH, MONTH -> SqlParserUtil.intervalToMonths(interval);
          default -> SqlParserUtil.intervalToMillis(interval);
        };
  }
}
