package dev.refinery.sql.hints;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** How Flink spells what other databases have a function for. */
final class ForeignFunctions {
  private static final Map<String, String> SPELLINGS =
      Map.of(
          "DATETRUNC", "DATE_TRUNC('month', x)",
          "TO_CHAR", "DATE_FORMAT(CAST(x AS TIMESTAMP), 'yyyy-MM')",
          "STRFTIME", "DATE_FORMAT(CAST(x AS TIMESTAMP), 'yyyy-MM')",
          "DATEDIFF", "TIMESTAMPDIFF(DAY, x, y)",
          "DATEADD", "TIMESTAMPADD(DAY, 1, x)",
          "NVL", "COALESCE(x, y)",
          "ISNULL", "COALESCE(x, y)",
          "LEN", "CHAR_LENGTH(x)");

  private ForeignFunctions() {}

  /** A sentence with a leading space. */
  static Optional<String> hint(String name) {
    return Optional.ofNullable(SPELLINGS.get(name.toUpperCase(Locale.ROOT)))
        .map(spelling -> " Write " + spelling + ".");
  }
}
