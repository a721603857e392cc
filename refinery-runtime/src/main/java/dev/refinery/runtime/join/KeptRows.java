package dev.refinery.runtime.join;

import static com.google.common.base.Preconditions.checkState;

import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One input's rows for the current join key, each with its number of copies. */
sealed interface KeptRows permits FewRows, ManyRows {
  Iterable<Map.Entry<Packed, Long>> all() throws Exception;

  void apply(List<NetChange> changes) throws Exception;

  default boolean isEmpty() throws Exception {
    return !all().iterator().hasNext();
  }

  /** The copies of a row after a change. */
  static long plus(@Nullable Long copies, NetChange change) {
    long sum = (copies == null ? 0 : copies) + change.count();
    checkState(sum >= 0, "A join's input retracted a row that it never had");
    return sum;
  }
}
