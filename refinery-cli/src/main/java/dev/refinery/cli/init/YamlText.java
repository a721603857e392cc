package dev.refinery.cli.init;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.Printable;
import java.util.List;
import java.util.regex.Pattern;

/** Users' names as YAML. */
final class YamlText {
  private static final Pattern PLAIN_NAME =
      Pattern.compile("(?!(?i:null|true|false)$)[\\p{L}_][\\p{L}\\p{N}_.]*");
  private static final Pattern PLAIN_PATH = Pattern.compile("[\\w./][\\w./*=-]*[./][\\w*]+");

  private YamlText() {}

  /** The project file has no way to keep what looks like a variable from being one. */
  static boolean canBeValue(String text) {
    return !text.contains("${");
  }

  static String text(String text) {
    return PLAIN_NAME.matcher(text).matches() || PLAIN_PATH.matcher(text).matches()
        ? text
        : '"' + Printable.of(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  static String list(List<String> names) {
    return names.stream().map(YamlText::text).collect(joining(", ", "[", "]"));
  }
}
