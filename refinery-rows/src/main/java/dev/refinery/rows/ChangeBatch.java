package dev.refinery.rows;

import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Changes whose keys belong to one subtask. The network's cost is mostly per record, not per byte.
 */
public final class ChangeBatch {
  public static final int CHANGES_MAX = 1024;

  /** Each {@link Change}, one after another. */
  final byte[] bytes;

  public ChangeBatch(byte[] bytes) {
    this.bytes = bytes;
  }

  public Packed packed() {
    return new Packed(bytes);
  }

  public void forEach(ThrowingConsumer<Change, Exception> action) throws Exception {
    for (var in = new DataInputDeserializer(bytes); in.available() > 0; ) {
      action.accept(Change.read(in));
    }
  }
}
