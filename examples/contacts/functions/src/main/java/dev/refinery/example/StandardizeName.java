package dev.refinery.example;

import static java.util.stream.Collectors.joining;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** A person's name with the given name first, in mixed case and without a title; null if none. */
public final class StandardizeName extends ScalarFunction {
  private static final long serialVersionUID = 1L;
  private static final Pattern SPACE = Pattern.compile("(?U)\\s+");
  private static final Pattern TITLE = Pattern.compile("(?i)(mr|mrs|ms|miss|dr|prof)\\.?");
  private static final Pattern INITIAL = Pattern.compile("(?<![\\p{L}\\p{M}])\\p{L}");
  private static final Set<String> PARTICLES = Set.of("da", "de", "der", "van", "von");

  public @Nullable String eval(@Nullable String name) {
    if (name == null) {
      return null;
    }
    String ordered = name.replaceFirst("^([^,]*),([^,]*)$", "$2 $1");
    String standard =
        SPACE
            .splitAsStream(Normalizer.normalize(ordered, Normalizer.Form.NFC))
            .filter(word -> !word.isEmpty() && !TITLE.matcher(word).matches())
            .map(StandardizeName::capitalize)
            .collect(joining(" "));
    return standard.isEmpty() ? null : standard;
  }

  /** Whoever wrote a word in mixed case, such as McKay, knew better. */
  private static String capitalize(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    if (!word.equals(lower) && !word.equals(word.toUpperCase(Locale.ROOT))) {
      return word;
    }
    return PARTICLES.contains(lower)
        ? lower
        : INITIAL.matcher(lower).replaceAll(initial -> initial.group().toUpperCase(Locale.ROOT));
  }
}
