package dev.refinery.bench.report;

import java.util.Locale;

/** A number at the top of the report, and its target. */
public enum Figure {
  VS_FLINK_SQL(Bound.AT_LEAST, 2.5),
  VS_BEST_PEER(Bound.AT_LEAST, 1.5),
  SCAN_VS_COMPACTED(Bound.AT_MOST, 1.5),
  SCAN_AFTER_STREAMING_VS_COMPACTED(Bound.AT_MOST, 1.5),
  FLINK_SQL_SCAN_VS_COMPACTED,
  P50_SECONDS,
  P99_SECONDS(Bound.AT_MOST, 5),
  CONSUMER_P50_SECONDS,
  CONSUMER_P99_SECONDS(Bound.AT_MOST, 10),
  GROWTH_AT_10X(Bound.AT_MOST, 1.5),
  COMMIT_GROWTH_AT_10X(Bound.AT_MOST, 1.5),
  COMMIT_WITH_CONSUMER_GROWTH_AT_10X(Bound.AT_MOST, 1.5),
  TOP_N_GROWTH_AT_1000X(Bound.AT_MOST, 2),
  LAGGED_GROWTH_AT_1000X(Bound.AT_MOST, 2),
  RUNNING_SUM_GROWTH_AT_1000X(Bound.AT_MOST, 2),
  RANGE_JOIN_GROWTH_AT_1000X(Bound.AT_MOST, 2),
  EDIT_VS_ONE_RECORD(Bound.AT_MOST, 1.3),
  NEW_FIELD_VS_ONE_RECORD(Bound.AT_MOST, 1.3),
  COMMITS_MISSED_AT_NEW_FIELD(Bound.AT_MOST, 2),
  WIDE_THREADS(Bound.AT_MOST, 600),
  WIDE_IDLE_CORES(Bound.AT_MOST, 0.1),
  WIDE_START_VS_TENTH(Bound.AT_MOST, 3),
  WIDE_COMMIT_VS_FIVE_TABLES(Bound.AT_MOST, 2),
  THREE_CONSUMERS_VS_THREE_PIPELINES(Bound.BELOW, 1),
  IDLE_RUN_SECONDS(Bound.AT_MOST, 10),
  QUERY_SECONDS(Bound.AT_MOST, 10);

  private enum Bound {
    NONE,
    AT_LEAST,
    AT_MOST,
    BELOW
  }

  private final Bound bound;
  private final double target;

  Figure() {
    this(Bound.NONE, 0);
  }

  Figure(Bound bound, double target) {
    this.bound = bound;
    this.target = target;
  }

  String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  String verdict(double value) {
    return switch (bound) {
      case NONE -> "";
      case AT_LEAST -> verdict("at least", value >= target);
      case AT_MOST -> verdict("at most", value <= target);
      case BELOW -> verdict("below", value < target);
    };
  }

  private String verdict(String words, boolean met) {
    return String.format(Locale.ROOT, "%-8s %4.1f  %s", words, target, met ? "met" : "MISSED");
  }
}
