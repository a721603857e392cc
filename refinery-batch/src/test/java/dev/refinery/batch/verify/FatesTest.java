package dev.refinery.batch.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.OffsetSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FatesTest {
  private static final OffsetSet RAW = of(0, 1, 2, 3, 5);

  @Test
  void eachRecordHasOneFate() {
    assertThat(new Fates(of(0, 1), of(2, 5), of(3)).problems(RAW)).isEmpty();
  }

  @Test
  void namesTheOffsetsEvenWhereTheSumIsRight() {
    assertThat(new Fates(of(2, 4), of(2, 5), of(3)).problems(RAW))
        .containsExactly(
            "neither applied, superseded nor rejected: partition 0, offsets 0 to 1",
            "counted twice: partition 0, offset 2",
            "applied or rejected but not in raw: partition 0, offset 4");
  }

  private static OffsetSet of(long... offsets) {
    OffsetSet set = new OffsetSet();
    LongStream.of(offsets).forEach(offset -> set.add(0, offset));
    return set;
  }
}
