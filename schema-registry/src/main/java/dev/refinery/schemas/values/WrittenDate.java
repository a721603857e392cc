package dev.refinery.schemas.values;

import static java.util.regex.Pattern.CASE_INSENSITIVE;

import java.time.Month;
import java.time.Year;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date as people write it, with or without a time, restated in ISO 8601. Landed records are
 * decoded by these rules, so they are a stored format.
 *
 * @param dayFirst null if no such day exists, or the text cannot be meant so
 * @param monthFirst likewise; both are the same where the text leaves no choice
 */
public record WrittenDate(@Nullable String dayFirst, @Nullable String monthFirst) {
  private static final int CHARS_MIN = "1/2/2031".length();
  private static final int CHARS_MAX = 64;
  private static final Pattern IN_DIGITS =
      Pattern.compile("(\\d{1,4})([-/.]|\\. )(\\d\\d?)\\2(\\d{1,4})");
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
  private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
  private static final String MONTH = "(?<month>[a-z]{3,9})\\.?";
  private static final String YEAR = "(?<year>\\d{4})";
  private static final Pattern[] WITH_NAME = {
    Pattern.compile(WEEKDAY + DAY + "\\.?[-/ ]?" + MONTH + ",?[-/ ]?" + YEAR, CASE_INSENSITIVE),
    Pattern.compile(WEEKDAY + MONTH + "[-/ ]{1,2}" + DAY + ",?[-/ ]" + YEAR, CASE_INSENSITIVE),
    Pattern.compile(YEAR + "[-/ ]" + MONTH + "[-/ ]" + DAY, CASE_INSENSITIVE)
  };
  private static final Pattern TIME =
      Pattern.compile(
          "(?:,? {1,2}|T| at )(\\d\\d?)(:[0-5]\\d(?::[0-5]\\d(?:[.,]\\d{1,9})?)?)"
              + "(?:\\h?([AP])M)?(?: ?(?:(Z|UTC|GMT)|([+-]\\d\\d(?::?\\d\\d)?)))?",
          CASE_INSENSITIVE);
  private static final Map<String, Integer> MONTHS = months();

  /** Null for other text. A year of two digits could stand anywhere, and be of any century. */
  public static @Nullable WrittenDate of(String text) {
    if (text.length() < CHARS_MIN || text.length() > CHARS_MAX || !mayHaveYear(text)) {
      return null;
    }
    Matcher digits = IN_DIGITS.matcher(text);
    if (digits.lookingAt()) {
      return inDigits(digits, time(text, digits.end()));
    }
    for (Pattern pattern : WITH_NAME) {
      Matcher parts = pattern.matcher(text);
      if (parts.lookingAt()) {
        int month = MONTHS.getOrDefault(parts.group("month").toUpperCase(Locale.ROOT), 0);
        return certain(
            iso(parts.group("year"), month, parts.group("day"), time(text, parts.end())));
      }
    }
    return null;
  }

  /** Null if it could be either of two days. */
  @Nullable String onlyReading() {
    if (dayFirst == null || monthFirst == null) {
      return dayFirst == null ? monthFirst : dayFirst;
    }
    return dayFirst.equals(monthFirst) ? dayFirst : null;
  }

  private static boolean mayHaveYear(String text) {
    int run = 0;
    for (int i = 0; i < text.length() && run < 4; i++) {
      run = Character.isDigit(text.charAt(i)) ? run + 1 : 0;
    }
    return run == 4;
  }

  private static @Nullable WrittenDate inDigits(Matcher parts, @Nullable String time) {
    String first = parts.group(1);
    String middle = parts.group(3);
    String last = parts.group(4);
    // Versions are written 2031.3.25 and 1.13.2031, and dates in those orders are not.
    boolean version = parts.group(2).equals(".") && parts.end() < "2031.03.25".length();
    if (first.length() == 4) {
      return version ? null : certain(iso(first, Integer.parseInt(middle), last, time));
    } else if (first.length() > 2) {
      return null;
    }
    String dayFirst = iso(last, Integer.parseInt(middle), first, time);
    String monthFirst = iso(last, Integer.parseInt(first), middle, time);
    return dayFirst == null && (monthFirst == null || version)
        ? null
        : new WrittenDate(dayFirst, monthFirst);
  }

  private static @Nullable WrittenDate certain(@Nullable String iso) {
    return iso == null ? null : new WrittenDate(iso, iso);
  }

  private static @Nullable String iso(String year, int month, String day, @Nullable String time) {
    int inYear = Integer.parseInt(year);
    int inMonth = Integer.parseInt(day);
    // Beside the years that stand for "always" and "never", 12-25-3456 is rather a part's number.
    boolean likely = (inYear >= 1600 && inYear < 2300) || inYear == 1 || inYear % 1000 == 999;
    if (time == null
        || year.length() < 4
        || !likely
        || month < 1
        || month > 12
        || day.length() > 2) {
      return null;
    }
    return inMonth < 1 || inMonth > Month.of(month).length(Year.isLeap(inYear))
        ? null
        : year + (month < 10 ? "-0" : "-") + month + (inMonth < 10 ? "-0" : "-") + inMonth + time;
  }

  /** What follows the date: empty if nothing does, and null if it is no time. */
  private static @Nullable String time(String text, int start) {
    if (start == text.length()) {
      return "";
    }
    Matcher parts = TIME.matcher(text).region(start, text.length());
    if (!parts.matches()) {
      return null;
    }
    int hour = Integer.parseInt(parts.group(1));
    String half = parts.group(3);
    if (half == null ? hour > 23 : hour < 1 || hour > 12) {
      return null;
    } else if (half != null) {
      hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
    }
    String offset = parts.group(4) != null ? "Z" : parts.group(5) != null ? parts.group(5) : "";
    return (hour < 10 ? "T0" : "T") + hour + parts.group(2) + offset;
  }

  private static Map<String, Integer> months() {
    Map<String, Integer> months = new HashMap<>(Map.of("SEPT", Month.SEPTEMBER.getValue()));
    for (Month month : Month.values()) {
      months.put(month.name(), month.getValue());
      months.put(month.name().substring(0, 3), month.getValue());
    }
    return months;
  }
}
