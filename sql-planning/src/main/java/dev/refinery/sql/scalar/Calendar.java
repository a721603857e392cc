package dev.refinery.sql.scalar;

import com.google.common.math.IntMath;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Types;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalUnit;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DayTimeIntervalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Dates and times, all in UTC. */
final class Calendar {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  /** A timestamp is stored as a bigint of microseconds. */
  private static final int YEAR_MAX = 290_000;

  private Calendar() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    if (call.is("TO_MICROS")) {
      return Eval.strict(args.get(0), value -> micros(call.arg(0).type(), value));
    } else if (call.is("FROM_MICROS")) {
      return Eval.strict(args.get(0), micros -> RowValues.fromMicros((Long) micros));
    }
    List<Integer> times =
        IntStream.range(0, args.size())
            .filter(i -> call.arg(i).type().is(LogicalTypeFamily.DATETIME))
            .boxed()
            .toList();
    if (times.isEmpty()) {
      return null;
    }
    int at = times.get(0);
    LogicalType from = call.arg(at).type();
    LogicalType type = call.type();
    String[] words = call.name().split(" ", 2);
    String keyword = words[words.length - 1];
    return switch (words[0]) {
      case "EXTRACT" -> {
        ToLongFunction<LocalDateTime> part = part(keyword);
        yield Eval.strict(args.get(0), value -> part.applyAsLong(moment(from, value)));
      }
      case "DATE_TRUNC" ->
          Args.strict(
              Args.prepared(call, args, 0, Calendar::unit),
              a ->
                  value(
                      floor(moment(from, a.get(1)), a.get(0, TemporalUnit.class), DayOfWeek.MONDAY),
                      type));
      case "FLOOR", "CEIL" -> {
        TemporalUnit unit = unit(keyword);
        boolean up = words[0].equals("CEIL");
        yield Eval.strict(
            args.get(0),
            value -> {
              LocalDateTime moment = moment(from, value);
              LocalDateTime floor = floor(moment, unit, DayOfWeek.SUNDAY);
              return value(up && floor.isBefore(moment) ? plus(floor, 1, unit) : floor, type);
            });
      }
      case "TIMESTAMPADD" -> shifted(call, args, at, unit(keyword), 1);
      case "TIMESTAMPDIFF", "+", "-" -> {
        if (times.size() == 2) {
          yield difference(call, args, keyword);
        }
        yield call.arg(1 - at).type().is(LogicalTypeFamily.INTERVAL)
            ? shifted(call, args, at, unitOf(call.arg(1 - at).type()), call.is("-") ? -1 : 1)
            : null;
      }
      default -> null;
    };
  }

  private static long micros(LogicalType type, Object value) {
    return value instanceof TimestampData moment
        ? RowValues.toMicros(moment)
        : ((Number) value).longValue() * 1000 * (type instanceof DateType ? DAY_MILLIS : 1);
  }

  /** A date is its midnight, and a time is on the first day of 1970. */
  static LocalDateTime moment(LogicalType type, Object value) {
    return value instanceof TimestampData moment
        ? moment.toLocalDateTime()
        : TimestampData.fromEpochMillis(
                (Integer) value * (type instanceof DateType ? DAY_MILLIS : 1))
            .toLocalDateTime();
  }

  /** As a date, a time or a timestamp, without what is too fine for it. */
  static Object value(LocalDateTime moment, LogicalType type) {
    if (type instanceof TimeType) {
      return moment.get(ChronoField.MILLI_OF_DAY);
    } else if (Math.abs(moment.getYear()) > YEAR_MAX) {
      throw RowFailure.overflow("the year " + moment.getYear(), type);
    } else if (type instanceof DateType) {
      return (int) moment.toLocalDate().toEpochDay();
    }
    int step = IntMath.pow(10, 9 - LogicalTypeChecks.getPrecision(type));
    return TimestampData.fromLocalDateTime(
        moment.minusNanos(moment.get(ChronoField.NANO_OF_SECOND) % step));
  }

  private static Eval shifted(Call call, List<Eval> args, int at, TemporalUnit unit, int sign) {
    LogicalType from = call.arg(at).type();
    // An interval's milliseconds are kept, even by a timestamp of whole seconds.
    LogicalType type =
        call.type().is(LogicalTypeFamily.TIMESTAMP)
            ? new TimestampType(TimestampType.MAX_PRECISION)
            : call.type();
    return Args.strict(
        args, a -> value(plus(moment(from, a.get(at)), sign * a.number(1 - at), unit), type));
  }

  private static LocalDateTime plus(LocalDateTime moment, long amount, TemporalUnit unit) {
    try {
      return moment.plus(amount, unit);
    } catch (DateTimeException | ArithmeticException e) {
      throw new RowFailure(
          "Overflow: no calendar reaches %s + %d %s".formatted(moment, amount, unit));
    }
  }

  /** TIMESTAMPDIFF counts up to its second time, and {@code (a - b) DAY} from it. */
  private static Eval difference(Call call, List<Eval> args, String keyword) {
    boolean isInterval = call.type().is(LogicalTypeFamily.INTERVAL);
    TemporalUnit unit = isInterval ? unitOf(call.type()) : unit(keyword);
    return Eval.strict(
        args.get(0),
        args.get(1),
        (first, second) -> {
          long units =
              between(moment(call.arg(0).type(), first), moment(call.arg(1).type(), second), unit);
          return Numbers.fit(isInterval ? -units : units, call.type());
        });
  }

  /** Whole units. As in a sum, a month leads from 31 January to the end of February. */
  private static long between(LocalDateTime start, LocalDateTime end, TemporalUnit unit) {
    if (end.isBefore(start)) {
      return -between(end, start, unit);
    }
    try {
      long units = start.until(end, unit);
      return start.plus(units + 1, unit).isAfter(end) ? units : units + 1;
    } catch (ArithmeticException e) {
      throw RowFailure.overflow("the time from %s to %s".formatted(start, end), Types.BIGINT);
    }
  }

  /** What an interval counts. */
  private static TemporalUnit unitOf(LogicalType interval) {
    return interval instanceof DayTimeIntervalType ? ChronoUnit.MILLIS : ChronoUnit.MONTHS;
  }

  private static TemporalUnit unit(String name) {
    return switch (name.toUpperCase(Locale.ROOT).replaceAll("^SQL_TSI_|S$", "")) {
      case "MILLENNIUM" -> ChronoUnit.MILLENNIA;
      case "CENTURY" -> ChronoUnit.CENTURIES;
      case "DECADE" -> ChronoUnit.DECADES;
      case "YEAR" -> ChronoUnit.YEARS;
      case "QUARTER" -> IsoFields.QUARTER_YEARS;
      case "MONTH" -> ChronoUnit.MONTHS;
      case "WEEK" -> ChronoUnit.WEEKS;
      case "DAY" -> ChronoUnit.DAYS;
      case "HOUR" -> ChronoUnit.HOURS;
      case "MINUTE" -> ChronoUnit.MINUTES;
      case "SECOND" -> ChronoUnit.SECONDS;
      case "MILLISECOND" -> ChronoUnit.MILLIS;
      case "MICROSECOND" -> ChronoUnit.MICROS;
      case "NANOSECOND", "FRAC_SECOND" -> ChronoUnit.NANOS;
      default ->
          throw new RowFailure(
              "'%s' is no unit of time, such as year, quarter, month, week, day or hour"
                  .formatted(name));
    };
  }

  private static LocalDateTime floor(LocalDateTime moment, TemporalUnit unit, DayOfWeek first) {
    LocalDate day = moment.toLocalDate();
    long months = unit.getDuration().dividedBy(ChronoUnit.MONTHS.getDuration());
    if (unit.equals(ChronoUnit.WEEKS)) {
      return day.with(TemporalAdjusters.previousOrSame(first)).atStartOfDay();
    } else if (months == 0) {
      return moment.truncatedTo(unit);
    }
    // Centuries begin with the year 1, and decades with the year 0.
    long month = day.getLong(ChronoField.PROLEPTIC_MONTH) - (months >= 100 * 12 ? 12 : 0);
    return day.withDayOfMonth(1).minusMonths(Math.floorMod(month, months)).atStartOfDay();
  }

  private static ToLongFunction<LocalDateTime> part(String name) {
    return switch (name) {
      case "MILLENNIUM" -> moment -> Math.floorDiv(moment.getYear() + 999, 1000);
      case "CENTURY" -> moment -> Math.floorDiv(moment.getYear() + 99, 100);
      case "DECADE" -> moment -> Math.floorDiv(moment.getYear(), 10);
      case "YEAR" -> LocalDateTime::getYear;
      case "ISOYEAR" -> IsoFields.WEEK_BASED_YEAR::getFrom;
      case "QUARTER" -> IsoFields.QUARTER_OF_YEAR::getFrom;
      case "MONTH" -> LocalDateTime::getMonthValue;
      case "WEEK" -> IsoFields.WEEK_OF_WEEK_BASED_YEAR::getFrom;
      case "DOY" -> LocalDateTime::getDayOfYear;
      case "DAY" -> LocalDateTime::getDayOfMonth;
      case "DOW" -> WeekFields.SUNDAY_START.dayOfWeek()::getFrom;
      case "ISODOW" -> ChronoField.DAY_OF_WEEK::getFrom;
      case "HOUR" -> LocalDateTime::getHour;
      case "MINUTE" -> LocalDateTime::getMinute;
      case "SECOND" -> LocalDateTime::getSecond;
      case "MILLISECOND" -> ChronoField.MILLI_OF_SECOND::getFrom;
      case "MICROSECOND" -> ChronoField.MICRO_OF_SECOND::getFrom;
      case "NANOSECOND" -> LocalDateTime::getNano;
      case "EPOCH" -> moment -> moment.toEpochSecond(ZoneOffset.UTC);
      default -> throw new RowFailure("%s is no part of a date or a time".formatted(name));
    };
  }
}
