package dev.refinery.schemas.values;

import dev.refinery.model.EpochPattern;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Place;
import dev.refinery.model.RefineryException;
import java.text.Format;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A pin's spellings of a date or a time, tried in the order given. */
public final class TimePatterns {
  private static final List<PinnedType> TEMPORAL =
      List.of(PinnedType.Simple.DATE, PinnedType.Simple.TIMESTAMP, PinnedType.Simple.INSTANT);
  private static final ZonedDateTime SAMPLE =
      ZonedDateTime.of(2031, 11, 24, 15, 16, 17, 0, ZoneId.of("Europe/Paris"));
  private static final int LAST_YEAR = 9999;
  private static final Pattern QUOTED_OR_YEAR = Pattern.compile("'[^']*'|y+|u+");

  /** As in POSIX's strptime. */
  private static final int FIRST_YEAR_OF_TWO_DIGITS = 1969;

  private interface Spelling {
    boolean read(String text, Moment into);
  }

  private final Numeral numeral = new Numeral();
  private final List<Spelling> spellings;

  public TimePatterns(Pin pin, Place place) {
    PinnedType type = PinnedType.innermost(pin.type());
    if (type == null || !TEMPORAL.contains(type)) {
      throw RefineryException.invalid(
          place,
          "column "
              + pin.column()
              + " has a pattern, so give it the type date, timestamp or instant");
    }
    spellings = pin.patterns().stream().map(pattern -> compile(pattern, pin, place)).toList();
  }

  public boolean read(String text, Moment into) {
    for (Spelling spelling : spellings) {
      if (spelling.read(text, into)) {
        return true;
      }
    }
    return false;
  }

  private Spelling compile(String pattern, Pin pin, Place place) {
    try {
      return EpochPattern.named(pattern).map(this::epoch).orElseGet(() -> calendar(pattern));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw RefineryException.invalid(
          place,
          "the pattern '%s' of column %s is not valid: %s. Write one such as dd/MM/yyyy HH:mm, or epoch_seconds, epoch_millis or epoch_micros"
              .formatted(pattern, pin.column(), e.getMessage()));
    }
  }

  private Spelling epoch(EpochPattern unit) {
    int digitsToMicros = EpochPattern.MICROS.digits() - unit.digits();
    return (text, into) -> {
      if (!numeral.parse(text.toCharArray(), 0, text.length(), false)) {
        return false;
      }
      Long micros = numeral.timesTenTo(digitsToMicros);
      boolean finer = micros == null;
      micros = finer ? numeral.floorTimesTenTo(digitsToMicros) : micros;
      return micros != null && into.set(Kind.INSTANT, micros, 0, finer);
    };
  }

  private static Spelling calendar(String pattern) {
    DateTimeFormatter formatter =
        builder(pattern)
            // Strict resolution does not accept yyyy without an era.
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);
    if (!isComplete(formatter.parse(formatter.format(SAMPLE)))) {
      throw new IllegalArgumentException(
          "it gives only part of a date or of a time of day (letter case matters, as in d/M/yyyy"
              + " HH:mm)");
    }
    // Unlike the formatter, its Format reports a mismatch without an exception.
    Format format = formatter.toFormat();
    return (text, into) -> {
      ParsePosition position = new ParsePosition(0);
      return format.parseObject(text, position) instanceof TemporalAccessor parsed
          && position.getIndex() == text.length()
          && isComplete(parsed)
          && resolve(parsed, into);
    };
  }

  /** Java would put every year of two digits in this century, and 31/12/99 in 2099. */
  private static DateTimeFormatterBuilder builder(String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    int from = 0;
    for (MatchResult part : QUOTED_OR_YEAR.matcher(pattern).results().toList()) {
      if (part.group().matches("yy|uu")) {
        builder
            .appendPattern(pattern.substring(from, part.start()))
            .appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_YEAR_OF_TWO_DIGITS);
        from = part.end();
      }
    }
    return builder.appendPattern(pattern.substring(from));
  }

  private static boolean isComplete(TemporalAccessor parsed) {
    return parsed.isSupported(ChronoField.EPOCH_DAY)
        && (parsed.isSupported(ChronoField.NANO_OF_DAY)
            || Arrays.stream(ChronoField.values())
                .noneMatch(field -> field.isTimeBased() && parsed.isSupported(field)));
  }

  private static boolean resolve(TemporalAccessor parsed, Moment into) {
    LocalDate date = LocalDate.from(parsed);
    LocalTime time =
        parsed.isSupported(ChronoField.NANO_OF_DAY) ? LocalTime.from(parsed) : LocalTime.MIDNIGHT;
    long nanos = time.toNanoOfDay();
    if (date.getYear() < 1 || date.getYear() > LAST_YEAR) {
      return false;
    }
    long micros = date.toEpochDay() * Moment.MICROS_PER_DAY + nanos / 1000;
    ZoneId zone = parsed.query(TemporalQueries.zone());
    if (zone == null) {
      return into.set(Kind.TIMESTAMP, micros, 0, nanos % 1000 != 0);
    }
    ZoneOffset offset =
        parsed.isSupported(ChronoField.OFFSET_SECONDS)
            ? ZoneOffset.from(parsed)
            : zone.getRules().getOffset(date.atTime(time));
    return into.set(Kind.INSTANT, micros, offset.getTotalSeconds(), nanos % 1000 != 0);
  }
}
