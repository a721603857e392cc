package dev.refinery.sql.hints;

import static java.util.Map.entry;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** How Flink spells what other databases have a function for. */
final class ForeignFunctions {
  private static final Map<String, String> SPELLINGS =
      Map.ofEntries(
          entry("DATETRUNC", "DATE_TRUNC('month', x)"),
          entry("TO_CHAR", "DATE_FORMAT(CAST(x AS TIMESTAMP), 'yyyy-MM')"),
          entry("STRFTIME", "DATE_FORMAT(CAST(x AS TIMESTAMP), 'yyyy-MM')"),
          entry("DATEDIFF", "TIMESTAMPDIFF(DAY, x, y), which counts whole units, not midnights"),
          entry("DATEADD", "TIMESTAMPADD(DAY, 1, x)"),
          entry("LAST_DAY", "DATE_TRUNC('month', x) + INTERVAL '1' MONTH - INTERVAL '1' DAY"),
          entry("SPLIT_PART", "SPLIT_INDEX(x, ',', 0), which counts from 0"),
          entry("STRING_AGG", "LISTAGG(x, ',') WITHIN GROUP (ORDER BY y)"),
          entry("IFF", "IF(condition, x, y)"),
          entry("NVL", "COALESCE(x, y)"),
          entry("ISNULL", "COALESCE(x, y)"),
          entry("LEN", "CHAR_LENGTH(x)"));

  private ForeignFunctions() {}

  /** A sentence with a leading space. */
  static Optional<String> hint(String name) {
    return Optional.ofNullable(SPELLINGS.get(name.toUpperCase(Locale.ROOT)))
        .map(spelling -> " Write " + spelling + ".");
  }
}
