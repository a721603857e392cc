package dev.refinery.schemas;

import dev.refinery.model.NumberPattern;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notices a field that is turning out text although its first values all look like dates or like
 * numbers. Which day or number they mean is for a pin to say.
 */
final class Lookalike {
  private static final int SAMPLES = 100;
  private static final Pattern DATE =
      Pattern.compile(
          "(?:[0-9]{1,2}[-/. ](?:[0-9]{1,2}|\\p{L}{3,9})[-/."
              + " ][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{4}[/.][0-9]{1,2}[/.][0-9]{1,2})(?:,?"
              + " [0-9]{1,2}:[0-9]{2}.{0,20})?");
  private static final Pattern PLAIN_NUMBER = Pattern.compile("[-+]?[0-9]*\\.?[0-9]*");

  private int samples;
  private boolean dates = true;
  private boolean numbers = true;
  private @Nullable String example;

  boolean wantsMore() {
    return samples < SAMPLES && (dates || numbers);
  }

  void see(String text) {
    samples++;
    dates = dates && DATE.matcher(text).matches();
    numbers =
        numbers && Arrays.stream(NumberPattern.values()).anyMatch(way -> way.plain(text) != null);
    if (example == null && !PLAIN_NUMBER.matcher(text).matches()) {
      example = text;
    }
  }

  Optional<String> advice(Field field) {
    if (example == null || !(dates || numbers)) {
      return Optional.empty();
    }
    return Optional.of(
        "%s is kept as text, such as \"%s\". To read it as %s, pin its type with a \"pattern\"."
            .formatted(field.path(), Fault.excerpt(example), dates ? "dates" : "numbers"));
  }
}
