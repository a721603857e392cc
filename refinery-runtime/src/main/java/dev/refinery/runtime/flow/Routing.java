package dev.refinery.runtime.flow;

import dev.refinery.rows.Packed;
import dev.refinery.rows.RowKey;
import java.io.Serializable;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Says which subtasks get a row, and under which key. */
public sealed interface Routing extends Serializable {
  /** The key of the rows that are not routed by one. */
  Packed NO_KEY = new Packed(new byte[0]);

  /**
   * The one that has the row's key. But a row of the kind {@code toAll} goes to all, in its place
   * among the others.
   */
  record ByKey(RowKey key, @Nullable RowKind toAll) implements Routing {
    public ByKey(RowKey key) {
      this(key, null);
    }
  }

  /** The first. */
  record Single() implements Routing {}

  /** Any one, but the same for equal rows. */
  record Spread() implements Routing {}

  /** All of them. */
  record Broadcast() implements Routing {}
}
