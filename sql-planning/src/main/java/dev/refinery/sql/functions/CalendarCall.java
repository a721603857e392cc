package dev.refinery.sql.functions;

import com.google.common.collect.ImmutableSet;
import dev.refinery.sql.text.SqlWords;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A place where SQL takes the day or the time from a value, which may be a timestamp.
 *
 * @param function the {@link CalendarPart} that belongs around the value
 * @param start where the value's expression begins in the text
 */
record CalendarCall(String function, int start, int end) {
  private static final Set<String> DAY_PARTS =
      Set.of("YEAR", "QUARTER", "MONTH", "WEEK", "DAYOFYEAR", "DAYOFMONTH", "DAYOFWEEK");
  private static final Set<String> TIME_PARTS = Set.of("HOUR", "MINUTE", "SECOND");
  private static final Set<String> CALLS =
      ImmutableSet.<String>builder()
          .addAll(DAY_PARTS)
          .addAll(TIME_PARTS)
          .add("EXTRACT", "CAST", "TRY_CAST", "FLOOR", "CEIL", "CEILING")
          .build();

  private static final Pattern WHOLE = arguments("(?<value>.+)");
  private static final Pattern EXTRACTED =
      arguments(
          "\\s*(?:(?<time>HOUR|MINUTE|\\w*SECOND)S?|(?!EPOCH\\b)\\w+)\\s+FROM\\b(?<value>.+)");
  private static final Pattern CAST =
      arguments(
          "(?<value>.+)\\bAS\\s+(?:DATE|(?<time>TIME)\\s*(?:\\(\\s*\\d\\s*\\))?)"
              + "(?:\\s*WITHOUT\\s+TIME\\s+ZONE)?\\s*");
  private static final Pattern ROUNDED =
      arguments("(?<value>.+)\\bTO\\s+(?:WEEK|MONTH|QUARTER|YEAR|DECADE|CENTURY|MILLENNIUM)S?\\s*");
  private static final Pattern QUALIFIER_OR_BLANK = Pattern.compile("\\w+\\.|\\s");

  static List<CalendarCall> findIn(String sql) {
    return SqlWords.find(sql, CALLS).stream().flatMap(word -> at(sql, word).stream()).toList();
  }

  /** The text with each of these calls' values inside its function. */
  static String wrap(String sql, Collection<CalendarCall> calls) {
    StringBuilder text = new StringBuilder(sql);
    calls.stream()
        .flatMap(
            call ->
                Stream.of(
                    Map.entry(call.start, " " + call.function + "("), Map.entry(call.end, ") ")))
        .sorted(Map.Entry.comparingByKey(Comparator.reverseOrder()))
        .forEachOrdered(edit -> text.insert(edit.getKey().intValue(), edit.getValue()));
    return text.toString();
  }

  /** Equal for calls that a GROUP BY could take for the same. */
  String likeness(String sql) {
    String value = sql.substring(start, end).replace("`", "").toUpperCase(Locale.ROOT);
    return function + " " + QUALIFIER_OR_BLANK.matcher(value).replaceAll("");
  }

  private static Optional<CalendarCall> at(String sql, MatchResult word) {
    String name = word.group().toUpperCase(Locale.ROOT);
    Pattern shape =
        switch (name) {
          case "EXTRACT" -> EXTRACTED;
          case "CAST", "TRY_CAST" -> CAST;
          case "FLOOR", "CEIL", "CEILING" -> ROUNDED;
          default -> WHOLE;
        };
    Matcher call = shape.matcher(sql).region(word.end(), SqlWords.endOfArguments(sql, word.end()));
    if (!call.matches()) {
      return Optional.empty();
    }
    boolean time =
        TIME_PARTS.contains(name)
            || (List.of(EXTRACTED, CAST).contains(shape) && call.group("time") != null);
    return Optional.of(
        new CalendarCall(
            time ? CalendarPart.TIME : CalendarPart.DAY, call.start("value"), call.end("value")));
  }

  private static Pattern arguments(String inside) {
    return Pattern.compile("\\s*\\(" + inside + "\\)", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  }
}
