package dev.refinery.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes data safe to show in a line of text. */
public final class Printable {
  /** Controls, what breaks a line or turns the direction of text, and what is no character. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\u2028-\\u202e\\u2066-\\u2069\\ufeff\\ufffe\\uffff]");

  private Printable() {}

  /** One line, with escapes for the characters that a terminal would obey. YAML reads them back. */
  public static String of(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(escape(found.group().charAt(0))));
  }

  private static String escape(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) c);
    };
  }
}
