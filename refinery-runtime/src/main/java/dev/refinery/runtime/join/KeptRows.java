package dev.refinery.runtime.join;

import static com.google.common.base.Preconditions.checkState;

import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One input's rows for one join key, each with its number of copies. */
sealed interface KeptRows permits FewRows, ManyRows {
  /** Returns whether there were any. */
  boolean forEach(BiConsumer<Packed, Long> action) throws Exception;

  void apply(List<NetChange> changes);

  boolean isEmpty() throws Exception;

  /** The copies of a row after a change. */
  static long plus(@Nullable Long copies, NetChange change) {
    long sum = (copies == null ? 0 : copies) + change.count();
    checkState(sum >= 0, "A join's input retracted a row that it never had");
    return sum;
  }
}
