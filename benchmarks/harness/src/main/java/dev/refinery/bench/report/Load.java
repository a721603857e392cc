package dev.refinery.bench.report;

import dev.refinery.bench.process.Usage;

/** A run over the whole workload whose result was right. */
public record Load(long events, Usage usage, long salesSnapshots) {
  public double eventsPerCpuSecond() {
    return events / usage.cpuSeconds();
  }
}
