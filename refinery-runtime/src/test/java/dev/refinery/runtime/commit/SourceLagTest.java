package dev.refinery.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SourceLagTest {
  private final SourceLag lag = new SourceLag(offsets(10), second(0));

  @Test
  void anIdleSourceIsAsFreshAsTheLastLook() {
    lag.looked(second(90_000), offsets(10));

    assertThat(lag.offsets()).isZero();
    assertThat(lag.age(second(90_002))).hasSeconds(2);
  }

  @Test
  void ageCountsFromTheNewestLookThatACommitCovers() {
    lag.looked(second(5), offsets(20));
    lag.looked(second(10), offsets(30, 4));
    assertThat(lag.offsets()).isEqualTo(24);
    assertThat(lag.age(second(12))).hasSeconds(12);

    lag.committed(offsets(35, 1));
    assertThat(lag.offsets()).isEqualTo(3);
    assertThat(lag.age(second(12))).hasSeconds(7);

    lag.committed(offsets(35, 4));
    assertThat(lag.offsets()).isZero();
    assertThat(lag.age(second(12))).hasSeconds(2);
  }

  @Test
  void aLongOutageNeverLooksShorter() {
    for (int look = 1; look <= 5000; look++) {
      lag.looked(second(look), offsets(10 + look));
    }
    assertThat(lag.offsets()).isEqualTo(5000);

    lag.committed(offsets(10 + 4000));
    assertThat(lag.age(second(5000)).toSeconds()).isBetween(1000L, 1100L);
  }

  private static Instant second(long second) {
    return Instant.ofEpochSecond(second);
  }

  private static Offsets offsets(long... next) {
    return new Offsets(
        IntStream.range(0, next.length)
            .mapToObj(at -> new PartitionOffset("orders", "topic", "id", at, next[at], 0, 0, 0))
            .toList());
  }
}
