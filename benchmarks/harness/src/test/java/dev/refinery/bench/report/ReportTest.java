package dev.refinery.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.bench.process.Usage;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void aRatioNeedsTheTimeOfEveryContenderInIt() {
    Report report = new Report(Map.of());
    report.put(Contender.REFINERY, load(50));
    report.put(Contender.SPARK, load(140));
    assertThat(report.table()).doesNotContain("vs_");

    report.put(Contender.FLINK_SQL, load(200));
    report.put(Contender.PAIMON, load(70));
    assertThat(report.table())
        .containsPattern("vs_flink_sql +4.00 .* met")
        .containsPattern("vs_best_peer +1.40 .* MISSED");
  }

  private static Load load(double cpuSeconds) {
    return new Load(1_000, new Usage(cpuSeconds, 1), 1);
  }
}
