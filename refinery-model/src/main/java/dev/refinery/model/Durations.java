package dev.refinery.model;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a length of time, such as {@code 10s}. */
public final class Durations {
  private static final Pattern DURATION = Pattern.compile("([0-9]{1,9}) ?(ms|s|m|h|d)");

  private static final Duration LONGEST = Duration.ofDays(100_000);

  private Durations() {}

  /** Empty unless the text is a whole number and a unit. */
  public static Optional<Duration> parse(String text) {
    return Optional.of(DURATION.matcher(text))
        .filter(Matcher::matches)
        .map(match -> duration(Long.parseLong(match.group(1)), match.group(2)))
        .map(duration -> duration.compareTo(LONGEST) > 0 ? LONGEST : duration);
  }

  private static Duration duration(long amount, String unit) {
    return switch (unit) {
      case "ms" -> Duration.ofMillis(amount);
      case "s" -> Duration.ofSeconds(amount);
      case "m" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      default -> Duration.ofDays(amount);
    };
  }
}
