package dev.refinery.supervisor;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.refinery.workspace.Failures;
import java.time.Duration;

/** Spaces out the attempts to start a job whose last one failed. */
final class Backoff {
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private final Stopwatch sinceFailure = Stopwatch.createStarted();
  private Duration pause = Duration.ZERO;

  /** Starts the next pause, and returns what to tell the user. */
  String failed(String job, Throwable failure) {
    return "%s stopped: %s %s".formatted(job, Failures.message(failure), failed());
  }

  /** Starts the next pause, and says how long it is. */
  String failed() {
    pause = Comparators.min(pause.multipliedBy(2).plusSeconds(1), LONGEST);
    sinceFailure.reset().start();
    return "Trying again in %d s.".formatted(pause.toSeconds());
  }

  boolean isOver() {
    return sinceFailure.elapsed().compareTo(pause) >= 0;
  }

  void reset() {
    pause = Duration.ZERO;
  }
}
