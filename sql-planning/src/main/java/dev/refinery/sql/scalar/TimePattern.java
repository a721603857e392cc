package dev.refinery.sql.scalar;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** A pattern such as {@code dd/MM/yyyy}, in Java's letters and with English names. */
record TimePattern(String pattern, DateTimeFormatter format) {
  private static final Pattern TOKEN = Pattern.compile("(?s)(?:'[^']*')++|p*([A-Za-z])\\1*|.");

  /**
   * The letters of other databases, which mean other parts here: YYYY-MM-DD, yyyy-mm, HH24 and
   * HH:MM:SS.
   */
  private static final Pattern MISTAKEN =
      Pattern.compile("^(?!.*w).*Y|^(?=.*M).*D|[yd][-/.]?m|m[-/.]?[yd]|[Hh](:M|12|24)|m:S");

  private static final Pattern FINER = Pattern.compile("[ T]\\d\\d?:\\d\\d.*|(:\\d\\d)*(\\.\\d+)?");

  private static final ZonedDateTime SAMPLE = ZonedDateTime.parse("1970-11-17T15:14:13.123Z[UTC]");

  /** As in POSIX, 69 is 1969 and 68 is 2068. */
  private static final int TWO_DIGIT_YEARS_FROM = 1969;

  static DateTimeFormatter toWrite(String pattern) {
    return build(
        pattern,
        (builder, token) -> {
          if (token.equals("u")) {
            builder.appendValue(ChronoField.DAY_OF_WEEK);
          } else {
            builder.appendPattern(token);
          }
        });
  }

  static TimePattern toRead(String pattern) {

    TimePattern read =
        new TimePattern(
            pattern,
            build(
                pattern,
                (builder, token) -> {
                  if (token.equals("yy")) {
                    builder.appendValueReduced(ChronoField.YEAR, 2, 2, TWO_DIGIT_YEARS_FROM);
                  } else if (token.startsWith("y")) {
                    builder.appendPattern(token.replace('y', 'u'));
                  } else if (token.matches("[XxZ]+")) {
                    builder.appendOffset("+HH", "Z");
                  } else {
                    boolean lacksNoon = token.startsWith("h") && !letters(pattern).contains("a");
                    builder.appendPattern(lacksNoon ? token.replace('h', 'H') : token);
                  }
                }));
    if (!read.readsWhatItWrites()) {
      throw new RowFailure(
          "The pattern '%s' reads no date: write yyyy for the year, MM for the month, dd for the day"
              .formatted(pattern));
    }
    return read;
  }

  /** A week or a quarter without its day would be read, and then left out of the date. */
  private boolean readsWhatItWrites() {
    String text = format.format(SAMPLE);
    return read(text, SAMPLE.getZone(), false).map(format::format).equals(Optional.of(text));
  }

  private static String letters(String pattern) {
    return pattern.replaceAll("'[^']*'", " ");
  }

  private static DateTimeFormatter build(
      String pattern, BiConsumer<DateTimeFormatterBuilder, String> append) {
    // A lenient number may lack its leading zeros. Its value is still checked.
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().parseLenient();
    try {
      TOKEN.matcher(pattern).results().forEach(token -> append.accept(builder, token.group()));
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new RowFailure(
          "'%s' is no pattern such as 'yyyy-MM-dd HH:mm:ss'. %s"
              .formatted(pattern, e.getMessage()));
    }
    if (pattern.matches(".*%[A-Za-z].*")) {
      throw new RowFailure("'%s' is no pattern such as 'yyyy-MM-dd HH:mm:ss'".formatted(pattern));
    } else if (MISTAKEN.matcher(letters(pattern)).find()) {
      throw new RowFailure(
          "The pattern '%s' has letters that mean other parts of a time. Spell them as in 'yyyy-MM-dd HH:mm:ss'"
              .formatted(pattern));
    }
    return builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
  }

  /**
   * What the pattern lacks is as at the start of 1970. For a result that {@code isCoarse}, the text
   * may go on with finer parts of its time.
   */
  Optional<ZonedDateTime> read(String text, ZoneId zone, boolean isCoarse) {
    try {
      ParsePosition end = new ParsePosition(0);
      TemporalAccessor parts = format.parse(text, end);
      String rest = text.substring(end.getIndex());
      int year = part(parts, ChronoField.YEAR, LocalDate.EPOCH.getYear());
      // 04/03/31 is not in the year 31.
      boolean isYear =
          year >= 1000 ? year <= 9999 : text.contains(Strings.padStart("" + year, 4, '0'));
      if (isYear && (rest.isEmpty() || (isCoarse && FINER.matcher(rest).matches()))) {
        LocalDate day =
            LocalDate.of(
                year,
                part(parts, ChronoField.MONTH_OF_YEAR, 1),
                part(parts, ChronoField.DAY_OF_MONTH, 1));
        LocalTime time =
            LocalTime.of(
                part(parts, ChronoField.HOUR_OF_DAY, 0),
                part(parts, ChronoField.MINUTE_OF_HOUR, 0),
                part(parts, ChronoField.SECOND_OF_MINUTE, 0),
                part(parts, ChronoField.NANO_OF_SECOND, 0));
        return Optional.of(
            TimeText.in(
                day.atTime(time), requireNonNullElse(parts.query(TemporalQueries.zone()), zone)));
      }
    } catch (DateTimeException e) {
      return standard(text, zone);
    }
    return standard(text, zone);
  }

  /** A pattern in the standard order also reads times that are finer or coarser than it. */
  private Optional<ZonedDateTime> standard(String text, ZoneId zone) {
    return pattern.startsWith("yyyy-MM-dd") ? TimeText.read(text, zone) : Optional.empty();
  }

  private static int part(TemporalAccessor parts, ChronoField field, int ifAbsent) {
    return parts.isSupported(field) ? field.checkValidIntValue(parts.getLong(field)) : ifAbsent;
  }
}
