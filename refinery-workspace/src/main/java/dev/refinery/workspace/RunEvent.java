package dev.refinery.workspace;

import com.google.common.base.Throwables;
import dev.refinery.model.Advice;
import java.time.Duration;

/** What a run tells while it works. Its texts may hold secrets, which the listener hides. */
public sealed interface RunEvent {
  /**
   * How far a piece of work has come since its start.
   *
   * @param work such as {@code Landing orders}, and the same in each report
   * @param share of the whole, from 0 to 1; 0 where the whole is not known
   */
  record Progress(String work, long records, double share) implements RunEvent {}

  /** What the run is busy with, where nothing is counted. Like progress, it may go unshown. */
  record Activity(String text) implements RunEvent {}

  /** An event that the user is always shown. */
  sealed interface Message extends RunEvent {
    String text();
  }

  record Notice(String text) implements Message {}

  record Advised(Advice advice) implements Message {
    @Override
    public String text() {
      return advice.toString();
    }
  }

  /** Something has failed, and is tried again after a pause. */
  record Retry(String problem, Duration pause) implements Message {
    @Override
    public String text() {
      return "%s Trying again in %d s.".formatted(problem, pause.toSeconds());
    }
  }

  /** The details of a failure, for the log alone. */
  record Failure(String what, Throwable cause) implements RunEvent {
    public String text() {
      return what + ": " + Throwables.getStackTraceAsString(cause);
    }
  }

  /** Where an embedded service is. It is a result, as a script may wait for it. */
  record Address(String text) implements Message {}
}
