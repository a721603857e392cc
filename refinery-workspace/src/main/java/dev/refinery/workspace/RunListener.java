package dev.refinery.workspace;

import dev.refinery.model.Advice;
import dev.refinery.model.ProgressListener;

/** Hears a run's events, from any of its threads. */
@FunctionalInterface
public interface RunListener extends ProgressListener {
  void on(RunEvent event);

  @Override
  default void progress(String work, long records, double share) {
    on(new RunEvent.Progress(work, records, share));
  }

  default void activity(String text) {
    on(new RunEvent.Activity(text));
  }

  default void notice(String text) {
    on(new RunEvent.Notice(text));
  }

  default void advise(Advice advice) {
    on(new RunEvent.Advised(advice));
  }

  default void failure(String what, Throwable cause) {
    on(new RunEvent.Failure(what, cause));
  }
}
