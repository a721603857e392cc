package dev.refinery.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds the commit protocol to each {@link Invariant} under every {@link Fault}. {@code -Dseed=N}
 * replays one seed, and {@code -Dseeds=N} tries more of them.
 */
class CommitSimulationTest {
  private static final int FAULTS = 10_000;

  @TempDir Path folder;

  @Test
  void noFaultLeadsToAWrongCommit() {
    Long replay = Long.getLong("seed");
    if (replay != null) {
      simulate(replay, "replay");
      return;
    }
    Multiset<Fault> injected = EnumMultiset.create(Fault.class);
    LongStream.rangeClosed(1, Long.getLong("seeds", FAULTS / Simulation.FAULTS))
        .parallel()
        .mapToObj(seed -> simulate(seed, "all").injected())
        .forEachOrdered(injected::addAll);

    assertThat(injected.size()).isGreaterThanOrEqualTo(FAULTS);
    assertThat(injected.elementSet()).containsExactly(Fault.values());
  }

  @Test
  void aSeedReplaysStepForStep() {
    for (long seed = 1; seed <= 3; seed++) {
      assertThat(simulate(seed, "second").trace()).isEqualTo(simulate(seed, "first").trace());
    }
  }

  private Simulation simulate(long seed, String name) {
    return new Simulation(seed, folder.resolve(name + seed)).run();
  }
}
