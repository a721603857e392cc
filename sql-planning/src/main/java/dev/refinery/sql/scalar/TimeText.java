package dev.refinery.sql.scalar;

import com.google.common.base.Strings;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Dates and times, to and from text and seconds since 1970. */
final class TimeText {
  private static final Pattern STANDARD =
      Pattern.compile(
          "(?<year>-?\\d{4,6})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:(?:T| +)(?<hour>\\d\\d?)"
              + ":(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)(?:\\.(?<fraction>\\d{0,9})\\d*)?)?"
              + " ?(?<zone>[-+A-Z].*)?)?");

  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR, 4, 10, SignStyle.NORMAL)
          .appendPattern("-MM-dd")
          .toFormatter(Locale.ROOT);
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss");
  private static final LogicalType SECONDS = new TimestampType(0);

  private TimeText() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    return switch (call.name()) {
      case "TO_DATE", "TO_TIMESTAMP" -> parsed(call, args);
      case "UNIX_TIMESTAMP" -> args.isEmpty() ? null : parsed(call, args);
      case "TO_TIMESTAMP_LTZ" ->
          Types.isText(call.arg(0).type())
              ? parsed(call, Args.prepared(call, args, 2, TimeText::zone))
              : Args.strict(
                  args, a -> Calendar.value(sinceEpoch(a.get(0), a.count(1, 3)), call.type()));
      case "FROM_UNIXTIME" -> formatted(call, args, seconds -> sinceEpoch(seconds, 0));
      case "DATE_FORMAT" ->
          formatted(
              call,
              args,
              Types.isText(call.arg(0).type())
                  ? text -> read(text.toString(), ZoneOffset.UTC).map(TimeText::inUtc).orElse(null)
                  : value -> Calendar.moment(call.arg(0).type(), value));
      case "CONVERT_TZ" ->
          Args.strict(
              Args.prepared(call, Args.prepared(call, args, 1, TimeText::zone), 2, TimeText::zone),
              a ->
                  read(a.text(0), a.get(1, ZoneId.class))
                      .map(moment -> moment.withZoneSameInstant(a.get(2, ZoneId.class)))
                      .map(moment -> write(moment.toLocalDateTime(), SECONDS))
                      .orElse(null));
      default -> null;
    };
  }

  /** The arguments are the text, and maybe a pattern and a zone. */
  private static Eval parsed(Call call, List<Eval> args) {
    LogicalType type = call.type();
    boolean isCoarse = type instanceof DateType || Types.isInteger(type);
    return Args.strict(
        Args.prepared(call, args, 1, TimePattern::toRead),
        a -> {
          ZoneId zone = a.size() > 2 ? a.get(2, ZoneId.class) : ZoneOffset.UTC;
          return (a.size() > 1
                  ? a.get(1, TimePattern.class).read(a.text(0).strip(), zone, isCoarse)
                  : read(a.text(0), zone))
              .map(
                  moment ->
                      Types.isInteger(type)
                          ? (Object) moment.toEpochSecond()
                          : value(moment, type, a.size() == 1))
              .orElse(null);
        });
  }

  private static Eval formatted(Call call, List<Eval> args, Eval.Unary toMoment) {
    return Args.strict(
        Args.prepared(call, args, 1, TimePattern::toWrite),
        a -> {
          if (!(toMoment.apply(a.get(0)) instanceof LocalDateTime moment)) {
            return null;
          }
          return a.size() == 1
              ? write(moment, SECONDS)
              : a.get(1, DateTimeFormatter.class).format(moment.atZone(ZoneId.of("UTC")));
        });
  }

  /** {@code digits} of the number are a second's fraction. */
  private static LocalDateTime sinceEpoch(Object number, int digits) {
    if (digits < 0 || digits > TimestampType.MAX_PRECISION) {
      throw new RowFailure("The precision of a timestamp is from 0 to 9, not " + digits);
    }
    BigDecimal seconds = Numbers.exact(number).movePointLeft(digits);
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    try {
      return LocalDateTime.ofInstant(
          Instant.ofEpochSecond(
              whole.longValueExact(), seconds.subtract(whole).movePointRight(9).longValue()),
          ZoneOffset.UTC);
    } catch (DateTimeException | ArithmeticException e) {
      throw RowFailure.overflow(seconds + " seconds", SECONDS);
    }
  }

  /** For CAST. */
  static Object cast(String text, LogicalType type) {
    boolean isTime = type instanceof TimeType;
    return read(text, ZoneOffset.UTC)
        .or(() -> isTime ? read("1970-01-01 " + text.strip(), ZoneOffset.UTC) : Optional.empty())
        .map(moment -> value(moment, type, true))
        .orElseThrow(() -> RowFailure.unreadable(text, type));
  }

  /** Without a pattern, a date is the one that is written, whatever zone follows it. */
  private static Object value(ZonedDateTime moment, LogicalType type, boolean isStandard) {
    return Calendar.value(
        isStandard && type instanceof DateType ? moment.toLocalDateTime() : inUtc(moment), type);
  }

  private static LocalDateTime inUtc(ZonedDateTime moment) {
    return LocalDateTime.ofInstant(moment.toInstant(), ZoneOffset.UTC);
  }

  /** A year, month and day, and maybe a time. It is in {@code zone}, unless it names its own. */
  static Optional<ZonedDateTime> read(String text, ZoneId zone) {
    Matcher parts = STANDARD.matcher(text.strip());
    if (!parts.matches()) {
      return Optional.empty();
    }
    try {
      LocalDate day = LocalDate.of(part(parts, "year"), part(parts, "month"), part(parts, "day"));
      int hour = part(parts, "hour");
      String nanos = Strings.padEnd(Strings.nullToEmpty(parts.group("fraction")), 9, '0');
      LocalTime rest =
          LocalTime.of(0, part(parts, "minute"), part(parts, "second"), Integer.parseInt(nanos));
      return Optional.of(
          in(
              hour == 24 && rest.equals(LocalTime.MIDNIGHT)
                  ? day.plusDays(1).atStartOfDay()
                  : day.atTime(rest.withHour(hour)),
              parts.group("zone") == null ? zone : zone(parts.group("zone"))));
    } catch (DateTimeException | RowFailure e) {
      return Optional.empty();
    }
  }

  private static int part(Matcher parts, String name) {
    return parts.group(name) == null ? 0 : Integer.parseInt(parts.group(name));
  }

  /** A time that the clocks show twice is the second, and one that they skip moves on. */
  static ZonedDateTime in(LocalDateTime moment, ZoneId zone) {
    return moment.atZone(zone).withLaterOffsetAtOverlap();
  }

  static String write(LocalDateTime moment, LogicalType type) {
    if (type instanceof DateType) {
      return DATE.format(moment);
    } else if (type instanceof TimeType) {
      return TIME.format(moment);
    }
    int digits = LogicalTypeChecks.getPrecision(type);
    String nanos =
        Strings.padStart(Integer.toString(moment.get(ChronoField.NANO_OF_SECOND)), 9, '0');
    return DATE.format(moment)
        + " "
        + TIME.format(moment)
        + (digits == 0 ? "" : "." + nanos.substring(0, digits));
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.replaceFirst("(?<=[-+])(?=\\d:)", "0"), ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      throw new RowFailure(
          "'%s' is no time zone, such as 'UTC', 'Europe/Paris' or '+02:00'".formatted(name));
    }
  }
}
