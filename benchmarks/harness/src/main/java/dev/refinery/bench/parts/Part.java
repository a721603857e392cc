package dev.refinery.bench.parts;

import java.util.Locale;

/** A part that can be run alone. Those that add events to the topics come after the loads. */
public enum Part {
  REFINERY,
  FLINK_SQL,
  SPARK,
  PAIMON,
  STARTUP,
  SCAN,
  GROWTH,
  COMMITS,
  FRESHNESS,
  SHARING,
  OPERATORS,
  EDITS,
  WIDTH;

  boolean isPeer() {
    return this == FLINK_SQL || this == SPARK || this == PAIMON;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
