package dev.refinery.sql.functions;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExactAggregateTest {
  private final ExactAggregate sum = new ExactAggregate.Sum();

  @Test
  void equalsTheExactSumRoundedOnceWhateverCameAndWent() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      ExactAggregate.Total total = sum.createAccumulator();
      BigDecimal exact = BigDecimal.ZERO;
      int centre = random.nextInt(2000) - 1060;
      for (int i = 0; i < 20; i++) {
        double kept = Math.scalb(random.nextGaussian(), centre + random.nextInt(70));
        double passing = Math.scalb(random.nextGaussian(), random.nextInt(2000) - 1000);
        sum.accumulate(total, passing);
        sum.accumulate(total, kept);
        sum.retract(total, passing);
        exact = exact.add(new BigDecimal(kept));
      }
      assertThat(sum.getValue(total)).as("round %d", round).isEqualTo(exact.doubleValue());
    }
  }

  @Test
  void recoversFromInfinitiesAndIsNullOverNoValues() {
    ExactAggregate.Total total = sum.createAccumulator();
    sum.accumulate(total, null);
    assertThat(sum.getValue(total)).isNull();

    sum.accumulate(total, 1.5);
    sum.accumulate(total, Double.POSITIVE_INFINITY);
    sum.accumulate(total, Double.NEGATIVE_INFINITY);
    assertThat(sum.getValue(total)).isNaN();

    sum.retract(total, Double.POSITIVE_INFINITY);
    sum.retract(total, Double.NEGATIVE_INFINITY);
    sum.accumulate(total, 2.5);
    assertThat(new ExactAggregate.Average().getValue(total)).isEqualTo(2.0);
  }
}
