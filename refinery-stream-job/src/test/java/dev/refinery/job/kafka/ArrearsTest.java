package dev.refinery.job.kafka;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArrearsTest {
  private static final Cleaning HOURLY = new Cleaning(true, Duration.ofHours(1));

  private final Arrears arrears = new Arrears("items");

  @Test
  void aJobThatKeepsUpMayPassHoles() {
    for (int step = 1; step <= 10; step++) {
      look(20 * step, 2 * step, HOURLY);
      Offsets positions = at(2 * step, step);
      Instant now = minute(20 * step);
      assertThatNoException().isThrownBy(() -> arrears.check(positions, now));
    }
  }

  @Test
  void aJobThatIsBehindEndsAtTheFirstHole() {
    look(1, 5, HOURLY);
    arrears.check(at(5, 4), minute(60));
    look(61, 100, HOURLY);
    arrears.check(at(6, 5), minute(90));
    assertThatThrownBy(() -> arrears.check(at(8, 6), minute(91))).isInstanceOf(PlanOutdated.class);
  }

  @Test
  void holesInATopicThatIsNotCompactedAreNoTombstones() {
    look(1, 5, new Cleaning(false, Duration.ZERO));
    arrears.check(at(5, 4), minute(2));
    assertThatNoException().isThrownBy(() -> arrears.check(at(8, 6), minute(10_000)));
  }

  private void look(int minute, long end, Cleaning cleaning) {
    arrears.saw(new Arrears.Look(minute(minute), at(end, 0), cleaning));
  }

  private static Offsets at(long next, long records) {
    return new Offsets(
        List.of(new PartitionOffset("items", "items", "id", 0, next, 0, 0, records)));
  }

  private static Instant minute(int minutes) {
    return Instant.EPOCH.plus(Duration.ofMinutes(minutes));
  }
}
