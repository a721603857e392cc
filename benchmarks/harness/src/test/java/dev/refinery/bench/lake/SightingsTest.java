package dev.refinery.bench.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.bench.kafka.Position;
import java.util.List;
import org.junit.jupiter.api.Test;

class SightingsTest {
  @Test
  void anEventIsVisibleFromTheFirstCommitPastItInItsPartition() {
    Sightings sightings = new Sightings();
    sightings.add(100, List.of(new Position("a", 0, 5), new Position("b", 0, 50)));
    sightings.add(200, List.of(new Position("a", 0, 9), new Position("a", 1, 50)));
    assertThat(sightings.firstCovering(new Position("a", 0, 4))).hasValue(100);
    assertThat(sightings.firstCovering(new Position("a", 0, 5))).hasValue(200);
    assertThat(sightings.firstCovering(new Position("a", 0, 9))).isEmpty();
    assertThat(sightings.firstCovering(new Position("a", 1, 0))).hasValue(200);
  }
}
