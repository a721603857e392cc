package dev.refinery.schemas.values;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** A date, a timestamp or an instant, to the microsecond, in the years 1 to 9999. Reused. */
public final class Moment {
  private static final long MICROS_PER_SECOND = 1_000_000;
  static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  private static final long EARLIEST = LocalDate.of(1, 1, 1).toEpochDay() * MICROS_PER_DAY;
  public static final long TOO_LATE = LocalDate.of(10_000, 1, 1).toEpochDay() * MICROS_PER_DAY;
  private static final int DATE_LENGTH = "2031-03-04".length();
  private static final int MINUTES_LENGTH = "2031-03-04T05:06".length();
  private static final int MAX_OFFSET_HOURS = 18;

  private Kind kind = Kind.DATE;
  private long localMicros;
  private int offsetSeconds;
  private boolean cut;

  Kind kind() {
    return kind;
  }

  /** Whether it was written with further digits, which are left off. */
  boolean isCut() {
    return cut;
  }

  /** Returns whether the moment is in range. */
  boolean set(Kind written, long micros, int offset, boolean finer) {
    kind = written;
    cut = finer;
    localMicros = micros;
    offsetSeconds = offset;
    return micros >= EARLIEST && micros < TOO_LATE;
  }

  /** Returns whether the characters are ISO 8601, with {@code T} or a space before the time. */
  boolean parse(char[] text, int start, int end) {
    if (end - start < DATE_LENGTH || text[start + 4] != '-' || text[start + 7] != '-') {
      return false;
    }
    int century = twoDigits(text, start);
    int yearOfCentury = twoDigits(text, start + 2);
    int year = century * 100 + yearOfCentury;
    int month = twoDigits(text, start + 5);
    int day = twoDigits(text, start + 8);
    if ((century | yearOfCentury) < 0 || month < 1 || month > 12 || day < 1) {
      return false;
    }
    if (day > Month.of(month).length(Year.isLeap(year))) {
      return false;
    }
    long midnight = LocalDate.of(year, month, day).toEpochDay() * MICROS_PER_DAY;
    return end - start == DATE_LENGTH
        ? set(Kind.DATE, midnight, 0, false)
        : end - start >= MINUTES_LENGTH && parseTime(text, start + DATE_LENGTH, end, midnight);
  }

  private boolean parseTime(char[] text, int start, int end, long midnight) {
    if ((text[start] != 'T' && text[start] != ' ') || text[start + 3] != ':') {
      return false;
    }
    int hour = twoDigits(text, start + 1);
    int minute = twoDigits(text, start + 4);
    int second = 0;
    long fraction = 0;
    boolean finer = false;
    int at = start + 6;
    if (end - at >= 3 && text[at] == ':') {
      second = twoDigits(text, at + 1);
      at += 3;
      if (end - at >= 2 && (text[at] == '.' || text[at] == ',') && isDigit(text[at + 1])) {
        long place = MICROS_PER_SECOND;
        for (at++; at < end && isDigit(text[at]); at++) {
          place /= 10;
          finer |= place == 0 && text[at] != '0';
          fraction += (text[at] - '0') * place;
        }
      }
    }
    if ((hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) {
      return false;
    }
    long micros = midnight + (hour * 3600L + minute * 60L + second) * MICROS_PER_SECOND + fraction;
    return at == end
        ? set(Kind.TIMESTAMP, micros, 0, finer)
        : parseOffset(text, at, end, micros, finer);
  }

  private boolean parseOffset(char[] text, int start, int end, long micros, boolean finer) {
    int length = end - start;
    if (length == 1) {
      return text[start] == 'Z' && set(Kind.INSTANT, micros, 0, finer);
    }
    boolean shaped = length == 3 || length == 5 || (length == 6 && text[start + 3] == ':');
    if (!shaped || (text[start] != '+' && text[start] != '-')) {
      return false;
    }
    int hours = twoDigits(text, start + 1);
    int minutes = length == 3 ? 0 : twoDigits(text, end - 2);
    int seconds = hours * 3600 + minutes * 60;
    return (hours | minutes) >= 0
        && hours <= MAX_OFFSET_HOURS
        && minutes <= 59
        && set(Kind.INSTANT, micros, text[start] == '-' ? -seconds : seconds, finer);
  }

  /** Flink's value in a column of that kind, or null if a time or an offset would be lost. */
  @Nullable Object as(Kind column) {
    if (column != Kind.INSTANT && offsetSeconds != 0) {
      return null;
    }
    long micros = localMicros - offsetSeconds * MICROS_PER_SECOND;
    if (column == Kind.DATE) {
      return micros % MICROS_PER_DAY == 0 && !cut ? (int) (micros / MICROS_PER_DAY) : null;
    }
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
  }

  /** Negative unless both characters are digits. */
  private static int twoDigits(char[] text, int at) {
    return isDigit(text[at]) && isDigit(text[at + 1])
        ? (text[at] - '0') * 10 + (text[at + 1] - '0')
        : -1;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
