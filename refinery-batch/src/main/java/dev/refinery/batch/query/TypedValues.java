package dev.refinery.batch.query;

import static com.google.common.base.Preconditions.checkArgument;

import dev.refinery.model.RefineryException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Base64;
import java.util.Locale;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/** Values as people type them, which takes in the way that {@code query} prints them. */
public final class TypedValues {
  /** Rescaling a number with a wilder exponent than any column holds would take for ever. */
  private static final int SCALE_MAX = 100;

  private static final DateTimeFormatter MOMENT =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalEnd()
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private TypedValues() {}

  /** ISO 8601 with a T or a space. A date is its midnight, and a time without an offset is UTC. */
  static Instant instant(String text) {
    String iso = text.strip().replace(" UTC", "Z").replaceFirst(" ", "T").replace(" ", "");
    return MOMENT.parse(iso, OffsetDateTime::from).toInstant();
  }

  /** The value of a key's column, in the form of {@link KeyLookup.Part#value}. */
  public static Object of(String column, LogicalType type, String text) {
    try {
      return switch (type.getTypeRoot()) {
        case BOOLEAN -> bool(text);
        case INTEGER -> number(text).intValueExact();
        case BIGINT -> number(text).longValueExact();
        case DECIMAL ->
            number(text).setScale(((DecimalType) type).getScale(), RoundingMode.UNNECESSARY);
        case FLOAT -> Float.valueOf(text);
        case DOUBLE -> Double.valueOf(text);
        case DATE -> LocalDate.parse(text.strip());
        case TIME_WITHOUT_TIME_ZONE -> LocalTime.parse(text.strip());
        case TIMESTAMP_WITHOUT_TIME_ZONE -> LocalDateTime.ofInstant(instant(text), ZoneOffset.UTC);
        case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> instant(text);
        case BINARY, VARBINARY -> Base64.getDecoder().decode(text);
        default -> text;
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw RefineryException.invalid(
          "\"%s\" cannot be a value of %s. Give %s.".formatted(text, column, form(type)));
    }
  }

  private static Boolean bool(String text) {
    checkArgument(text.matches("(?i)true|false"));
    return Boolean.valueOf(text);
  }

  private static BigDecimal number(String text) {
    BigDecimal number = new BigDecimal(text.strip());
    checkArgument(number.scale() >= -SCALE_MAX && number.scale() <= SCALE_MAX);
    return number;
  }

  private static String form(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> "true or false";
      case INTEGER, BIGINT -> "a whole number that fits " + type.asSummaryString();
      case DECIMAL, FLOAT, DOUBLE -> "a number that fits " + type.asSummaryString();
      case DATE -> "a date such as 2026-03-31";
      case TIME_WITHOUT_TIME_ZONE -> "a time such as 14:30:00";
      case BINARY, VARBINARY -> "its bytes in Base64";
      default -> "a time such as 2026-03-31T14:30:00";
    };
  }
}
