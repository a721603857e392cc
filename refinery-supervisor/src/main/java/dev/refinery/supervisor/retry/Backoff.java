package dev.refinery.supervisor.retry;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.refinery.workspace.Failures;
import dev.refinery.workspace.RunEvent;
import java.time.Duration;

/** Spaces out the attempts to start a job whose last one failed. */
public final class Backoff {
  private static final Duration LONGEST = Duration.ofSeconds(30);

  private final Stopwatch sinceFailure = Stopwatch.createStarted();
  private Duration pause = Duration.ZERO;

  /** Starts the next pause, and returns what to tell the user. */
  public RunEvent.Retry failed(String job, Throwable failure) {
    return failed(job + " stopped: " + Failures.message(failure));
  }

  public RunEvent.Retry failed(String problem) {
    pause = Comparators.min(pause.multipliedBy(2).plusSeconds(1), LONGEST);
    sinceFailure.reset().start();
    return new RunEvent.Retry(problem, pause);
  }

  public boolean isOver() {
    return sinceFailure.elapsed().compareTo(pause) >= 0;
  }

  public void reset() {
    pause = Duration.ZERO;
  }
}
