package dev.refinery.runtime.commit;

import dev.refinery.lake.Offsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How far a job's commits are behind one source. It compares them with looks at the source's ends,
 * so neither producers' clocks nor a quiet topic make the tables seem old.
 */
final class SourceLag {
  /** Beyond this, every other look is forgotten, which errs on the side of staleness. */
  private static final int LOOKS_MAX = 1024;

  private record Look(Instant at, Offsets ends) {}

  /** Those that no commit covers yet, from the oldest on. */
  private final Deque<Look> uncovered = new ArrayDeque<>();

  private Offsets committed;
  private Instant completeAt;

  SourceLag(Offsets committed, Instant completeAt) {
    this.committed = committed;
    this.completeAt = completeAt;
  }

  /** {@code at} is no later than the moment when the source had these ends. */
  synchronized void looked(Instant at, Offsets ends) {
    if (uncovered.size() == LOOKS_MAX) {
      for (int i = 0; i < LOOKS_MAX / 2; i++) {
        uncovered.removeFirst();
        uncovered.addLast(uncovered.removeFirst());
      }
    }
    uncovered.addLast(new Look(at, ends));
    committed(committed);
  }

  synchronized void committed(Offsets offsets) {
    committed = offsets;
    while (!uncovered.isEmpty() && offsets.covers(uncovered.getFirst().ends())) {
      completeAt = uncovered.removeFirst().at();
    }
  }

  /** The offsets between the last commit and the newest look. */
  synchronized long offsets() {
    return uncovered.isEmpty()
        ? 0
        : uncovered.getLast().ends().partitions().stream()
            .mapToLong(
                end ->
                    Math.max(0, end.nextOffset() - committed.next(end.source(), end.partition())))
            .sum();
  }

  /** The time since the tables were last known to hold all that the source had. */
  synchronized Duration age(Instant now) {
    return Duration.between(completeAt, now);
  }
}
