package dev.refinery.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OffsetSetTest {
  private static final long FAR = 1L << 40;

  @Test
  void combinesByPartitionAndLeavesItsOperandsAlone() {
    OffsetSet some = of(0, 1, 2, 3, FAR).plus(of(4, 2));
    OffsetSet others = of(0, 2, FAR, FAR + 1).plus(of(7, 2));

    assertThat(some.minus(others)).hasToString("partition 0, offsets 1, 3; partition 4, offset 2");
    assertThat(some.alsoIn(others)).hasToString("partition 0, offsets 2, " + FAR);
    assertThat(some.plus(others).size()).isEqualTo(7);
    assertThat(some).hasToString("partition 0, offsets 1 to 3, " + FAR + "; partition 4, offset 2");
    assertThat(others.size()).isEqualTo(4);
  }

  @Test
  void namesOnlyTheFirstRanges() {
    assertThat(of(0, 0, 1, 3, 5, 7, 9)).hasToString("partition 0, offsets 0 to 1, 3, 5, 7, 9");
    assertThat(of(0, 1, 3, 5, 7, 9, 11)).hasToString("partition 0, offsets 1, 3, 5, 7, 9 and more");
  }

  private static OffsetSet of(int partition, long... offsets) {
    OffsetSet set = new OffsetSet();
    LongStream.of(offsets).forEach(offset -> set.add(partition, offset));
    return set;
  }
}
