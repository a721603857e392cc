package dev.refinery.runtime.join;

import com.google.common.primitives.Longs;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.runtime.state.Store;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each row as an entry of its own, so that a change costs the same however many there are.
 */
final class ManyRows implements KeptRows {
  /** Stands for one copy, which most rows have. */
  private static final byte[] ONE = {};

  private final Store state;
  private final boolean distinct;

  /** Rows that are known to be {@code distinct} are written without a look at the state. */
  ManyRows(Store state, boolean distinct) {
    this.state = state;
    this.distinct = distinct;
  }

  @Override
  public boolean forEach(BiConsumer<Packed, Long> action) throws Exception {
    AtomicBoolean found = new AtomicBoolean();
    state.scan(
        (row, copies) -> {
          found.setPlain(true);
          action.accept(Packed.TYPE.read(row), copiesIn(copies));
          return true;
        });
    return found.getPlain();
  }

  @Override
  public boolean isEmpty() throws Exception {
    return state.isEmpty();
  }

  @Override
  public void apply(List<NetChange> changes) {
    for (NetChange change : changes) {
      Store row = state.at(change.identity());
      long copies = distinct ? change.count() : KeptRows.plus(copiesIn(row.get()), change);
      row.set(copies <= 0 ? null : copies == 1 ? ONE : Longs.toByteArray(copies));
    }
  }

  private static long copiesIn(byte @Nullable [] value) {
    return value == null ? 0 : value.length == 0 ? 1 : Longs.fromByteArray(value);
  }
}
