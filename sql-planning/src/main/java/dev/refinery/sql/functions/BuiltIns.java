package dev.refinery.sql.functions;

import java.util.Locale;
import java.util.Set;

/** The names of built-in functions that planning relies on. */
public final class BuiltIns {
  public static final Set<String> AGGREGATES =
      Set.of("COUNT", "SUM", "$SUM0", "AVG", "MIN", "MAX", ExactAggregate.SUM, ExactAggregate.AVG);
  public static final Set<String> UNREPEATABLE =
      Set.of(
          "CURRENT_TIMESTAMP",
          "CURRENT_DATE",
          "CURRENT_TIME",
          "CURRENT_ROW_TIMESTAMP",
          "LOCALTIME",
          "LOCALTIMESTAMP",
          "NOW",
          "PROCTIME",
          "PROCTIME_MATERIALIZE",
          "CURRENT_WATERMARK",
          "RAND",
          "RAND_INTEGER",
          "UUID");

  private BuiltIns() {}

  /** Whether the checks and rewrites of SQL take this name to mean a built-in function. */
  static boolean isReserved(String function) {
    String name = function.toUpperCase(Locale.ROOT);
    return AGGREGATES.contains(name)
        || UNREPEATABLE.contains(name)
        || name.equals(SurrogateKey.NAME)
        || name.equals(CalendarPart.DAY)
        || name.equals(CalendarPart.TIME)
        || name.equals(EveryElement.NAME);
  }
}
