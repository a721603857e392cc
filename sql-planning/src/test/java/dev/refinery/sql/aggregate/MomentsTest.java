package dev.refinery.sql.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Evaluator;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.Test;

class MomentsTest {
  private static final Column VALUE = new Column(1, Types.DOUBLE, "");

  @Test
  void aSumOfDoublesIsRoundedOnceWhateverCameAndWent() throws IOException {
    Random random = new Random(1);
    Aggregator sums = aggregator(Aggregation.Own.SUM);
    Accumulator sum = sums.create(null);
    List<Double> values = new ArrayList<>(List.of(Double.MIN_VALUE));
    sum.add(GenericRowData.of(values.get(0)), 1);
    for (int step = 0; step < 500; step++) {
      if (values.size() > 1 && random.nextBoolean()) {
        sum.add(GenericRowData.of(values.remove(random.nextInt(values.size()))), -1);
      } else {
        values.add(Math.scalb(random.nextGaussian(), random.nextInt(200) - 100));
        sum.add(GenericRowData.of(Iterables.getLast(values)), 1);
      }
      DataOutputSerializer out = new DataOutputSerializer(Long.SIZE);
      sum.write(out);
      sum = sums.create(null);
      sum.read(new DataInputDeserializer(out.getCopyOfBuffer()));

      assertThat(sum.result())
          .isEqualTo(
              values.stream()
                  .map(BigDecimal::new)
                  .reduce(BigDecimal.ZERO, BigDecimal::add)
                  .doubleValue());
    }
  }

  @Test
  void anInfinityOrNaNLeavesNoTraceOnceItHasGone() {
    Accumulator average = aggregator(Aggregation.Own.AVG).create(null);
    average.add(GenericRowData.of(1.5), 2);
    average.add(GenericRowData.of(Double.POSITIVE_INFINITY), 1);
    assertThat(average.result()).isEqualTo(Double.POSITIVE_INFINITY);
    average.add(GenericRowData.of(Double.NEGATIVE_INFINITY), 1);
    assertThat((Double) average.result()).isNaN();

    average.add(GenericRowData.of(Double.POSITIVE_INFINITY), -1);
    average.add(GenericRowData.of(Double.NEGATIVE_INFINITY), -1);
    assertThat(average.result()).isEqualTo(1.5);
  }

  @Test
  void anAverageHalfwayBetweenTwoDoublesIsTheEvenOne() {
    Accumulator average = aggregator(Aggregation.Own.AVG).create(null);
    Stream.of(-3.0, 0.3).forEach(value -> average.add(GenericRowData.of(value), 1));

    assertThat(average.result()).isEqualTo(-1.35);
  }

  @Test
  void aVarianceLosesNothingToALargeMean() {
    Accumulator variance = aggregator(Aggregation.Own.VAR_SAMP).create(null);
    Stream.of(1e15 + 1, 1e15 + 2, 1e15 + 3)
        .forEach(value -> variance.add(GenericRowData.of(value), 1));

    assertThat(variance.result()).isEqualTo(1.0);
  }

  private static Aggregator aggregator(Aggregation function) {
    return new Aggregator(
        AggregateCall.of(function, Types.DOUBLE, VALUE), List.of(VALUE), false, new Evaluator());
  }
}
