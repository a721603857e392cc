package dev.refinery.bench.report;

import java.util.List;

/** Repeated measurements of one thing. */
public record Samples(List<Double> values) {
  /** The lowest value that at least {@code percent} of the values do not exceed. */
  public double percentile(int percent) {
    long rank = ((long) values.size() * percent + 99) / 100;
    return values.stream().sorted().skip(rank - 1).findFirst().orElseThrow();
  }

  public double median() {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
