package dev.refinery.schemas.decode.debezium;

import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.refinery.schemas.decode.json.JsonTree.Digits;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;

/** The dates and times of every {@code time.precision.mode}. None involves a time zone. */
final class ConnectTimes {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  /** What Debezium sends for PostgreSQL's infinite dates, and for its timestamps in any unit. */
  private static final Map<Long, String> INFINITE_DATES =
      Map.of(
          LocalDate.of(5_877_611, 6, 21).toEpochDay(), "infinity",
          LocalDate.of(-5_877_611, 6, 22).toEpochDay(), "-infinity");

  private static final Map<Long, String> INFINITE_TIMESTAMPS =
      Map.of(9_223_372_036_825_200_000L, "infinity", -9_223_372_036_832_400_000L, "-infinity");

  static final ConnectType DATE = date();

  static final Map<String, ConnectType> BY_NAME =
      Map.ofEntries(
          Map.entry("io.debezium.time.Date", DATE),
          Map.entry("io.debezium.time.Time", time(3)),
          Map.entry("io.debezium.time.MicroTime", time(6)),
          Map.entry("io.debezium.time.NanoTime", time(9)),
          Map.entry("io.debezium.time.Timestamp", timestamp(3)),
          Map.entry("io.debezium.time.MicroTimestamp", timestamp(6)),
          Map.entry("io.debezium.time.NanoTimestamp", timestamp(9)),
          Map.entry(
              "io.debezium.time.ZonedTimestamp", ConnectType.plain(new LocalZonedTimestampType(9))),
          Map.entry("io.debezium.time.IsoDate", local(new DateType())),
          Map.entry("io.debezium.time.IsoTime", local(new TimeType(9))),
          Map.entry("io.debezium.time.IsoTimestamp", local(new TimestampType(9))),
          Map.entry("org.apache.kafka.connect.data.Date", DATE),
          Map.entry("org.apache.kafka.connect.data.Time", time(3)),
          Map.entry("org.apache.kafka.connect.data.Timestamp", timestamp(3)));

  private ConnectTimes() {}

  private static ConnectType counted(LogicalType declared, LongFunction<String> spelling) {
    return new ConnectType(
        declared,
        value -> {
          Long count = value instanceof Digits digits ? digits.toLong() : null;
          return count == null ? value : spelling.apply(count);
        });
  }

  private static ConnectType date() {
    return counted(
        new DateType(),
        days ->
            days == (int) days
                ? INFINITE_DATES.getOrDefault(days, LocalDate.ofEpochDay(days).toString())
                : Long.toString(days));
  }

  /** PostgreSQL has 24:00:00, and MySQL's time is a duration. Only a string column holds those. */
  static ConnectType time(int digits) {
    long perSecond = LongMath.pow(10, digits);
    return counted(
        new TimeType(digits),
        count -> {
          long seconds = count / perSecond;
          long nanos = Math.abs(count % perSecond) * (NANOS_PER_SECOND / perSecond);
          String clock =
              DateTimeFormatter.ISO_LOCAL_TIME.format(
                  LocalTime.ofSecondOfDay(Math.abs(seconds % 3600)).withNano((int) nanos));
          return (count < 0 ? "-" : "")
              + Strings.padStart(Long.toString(Math.abs(seconds / 3600)), 2, '0')
              + clock.substring(2);
        });
  }

  private static ConnectType timestamp(int digits) {
    long perSecond = LongMath.pow(10, digits);
    return counted(
        new TimestampType(digits),
        count ->
            INFINITE_TIMESTAMPS.containsKey(count)
                ? INFINITE_TIMESTAMPS.get(count)
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                    LocalDateTime.ofEpochSecond(
                        Math.floorDiv(count, perSecond),
                        (int) (Math.floorMod(count, perSecond) * (NANOS_PER_SECOND / perSecond)),
                        ZoneOffset.UTC)));
  }

  /** Debezium ends these with a Z, though the database's column has no zone. */
  private static ConnectType local(LogicalType declared) {
    return new ConnectType(
        declared,
        value ->
            value instanceof String text && text.endsWith("Z")
                ? text.substring(0, text.length() - 1)
                : value);
  }
}
