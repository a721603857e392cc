package dev.refinery.model;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A way to write numbers with separators between thousands, which a pin names by its example. */
public enum NumberPattern {
  COMMA_POINT(",", '.'),
  POINT_COMMA(".", ','),
  SPACE_COMMA(" \u00a0\u202f", ','),
  SPACE_POINT(" \u00a0\u202f", '.'),
  APOSTROPHE_POINT("'’", '.');

  private final String separators;
  private final char point;
  private final Pattern spelling;

  NumberPattern(String separators, char point) {
    this.separators = separators;
    this.point = point;
    spelling =
        Pattern.compile(
            "[-+]?(?:[1-9][0-9]{0,2}(?:[%s][0-9]{3}){1,20}|[0-9]+)(?:[%s][0-9]+)?"
                .formatted(separators, point));
  }

  public static Optional<NumberPattern> like(String example) {
    return Arrays.stream(values()).filter(pattern -> pattern.example().equals(example)).findFirst();
  }

  public String example() {
    return "1" + separators.charAt(0) + "234" + point + "5";
  }

  public boolean hasSeparator(String text) {
    return text.chars().anyMatch(c -> separators.indexOf(c) >= 0);
  }

  public boolean matches(String text) {
    return spelling.matcher(text).matches();
  }

  /** The number without separators and with a decimal point; null if it is not written this way. */
  public @Nullable String plain(String text) {
    if (!matches(text)) {
      return null;
    }
    StringBuilder plain = new StringBuilder();
    text.chars()
        .filter(c -> separators.indexOf(c) < 0)
        .forEach(c -> plain.append(c == point ? '.' : (char) c));
    return plain.toString();
  }
}
