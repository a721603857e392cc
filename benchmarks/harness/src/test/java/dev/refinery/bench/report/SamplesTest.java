package dev.refinery.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
  @Test
  void aPercentileIsTheNearestRank() {
    Samples falling = new Samples(IntStream.range(0, 150).mapToObj(i -> 150.0 - i).toList());
    assertThat(falling.percentile(50)).isEqualTo(75);
    assertThat(falling.percentile(99)).isEqualTo(149);
    assertThat(falling.percentile(100)).isEqualTo(150);
  }

  @Test
  void anEvenCountHasItsMedianBetweenTwoValues() {
    assertThat(new Samples(List.of(9.0, 1.0, 2.0)).median()).isEqualTo(2);
    assertThat(new Samples(List.of(9.0, 1.0, 2.0, 4.0)).median()).isEqualTo(3);
  }
}
