package dev.refinery.runtime.flow;

import java.io.Serializable;
import org.apache.flink.api.common.time.Deadline;

/**
 * What an operator is to Flink, but without a thread, buffers or a database of its own. Each
 * subtask of its {@link Stage} has a copy, whose state is all in the store of its context.
 */
public abstract class Step implements Serializable {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("NullAway.Init") // The stage sets it before all else.
  protected transient StepContext context;

  protected void open() throws Exception {}

  /** Ahead of a barrier: reads stored rows, at least some, and no more once the time is up. */
  protected void load(Deadline until) throws Exception {}

  /** How far it lets the job be. */
  protected Progress progress() {
    return Progress.CAUGHT_UP;
  }

  /** Soon after the start, and a few times a second while the stage has input. */
  protected void tick() throws Exception {}

  /** Emits or stores all that it has held back. The steps before it have done so. */
  protected void barrier(Barrier barrier) throws Exception {}

  protected void close() throws Exception {}
}
