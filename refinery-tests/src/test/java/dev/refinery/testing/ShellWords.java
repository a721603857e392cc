package dev.refinery.testing;

import java.util.Objects;
import java.util.regex.Pattern;

/** Splits a call from the docs as a shell would. Only double quotes are understood. */
public final class ShellWords {
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");

  private ShellWords() {}

  public static String[] of(String call) {
    return WORD.matcher(call)
        .results()
        .map(word -> Objects.requireNonNullElse(word.group(1), word.group()))
        .toArray(String[]::new);
  }
}
