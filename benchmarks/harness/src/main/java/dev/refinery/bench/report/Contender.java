package dev.refinery.bench.report;

import java.util.Locale;

/** An engine that loads the workload. */
public enum Contender {
  REFINERY("Refinery"),
  FLINK_SQL("Flink SQL, Iceberg"),
  SPARK("Spark, Iceberg"),
  PAIMON("Flink SQL, Paimon");

  private final String label;

  Contender(String label) {
    this.label = label;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  String label() {
    return label;
  }
}
