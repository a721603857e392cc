package dev.refinery.runtime.flow;

import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.ChangeBuffer;
import java.util.ArrayList;

/**
 * A step behind an exchange. It gathers changes, to read and write a key's state once for all of
 * them.
 */
public abstract class KeyedStep extends Step {
  private static final long serialVersionUID = 1L;

  /** Empty until it is opened, and so whenever it is serialized. */
  private final ArrayList<ChangeBuffer> buffers = new ArrayList<>();

  /** Makes a buffer, whose memory counts toward the stage's. */
  protected final ChangeBuffer newBuffer() {
    ChangeBuffer buffer = new ChangeBuffer();
    buffers.add(buffer);
    return buffer;
  }

  protected abstract void accept(int input, ChangeBatch batch) throws Exception;

  /** Applies the changes that its buffers have. */
  protected abstract void drain() throws Exception;

  final long memory() {
    return buffers.stream().mapToLong(ChangeBuffer::capacity).sum();
  }

  /** Once it is drained. */
  final void release() {
    buffers.forEach(ChangeBuffer::release);
  }
}
