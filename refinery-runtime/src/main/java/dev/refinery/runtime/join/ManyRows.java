package dev.refinery.runtime.join;

import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;

/**
 * Keeps each row as an entry of its own, so that a change costs the same however many there are.
 */
final class ManyRows implements KeptRows {
  private final MapState<Packed, Long> state;

  private final boolean distinct;

  /** Rows that are known to be {@code distinct} are written without a look at the state. */
  ManyRows(KeyedStateStore store, String name, boolean distinct) {
    this.distinct = distinct;
    state =
        store.getMapState(
            new MapStateDescriptor<>(name + " rows", Packed.TYPE, BasicTypeInfo.LONG_TYPE_INFO));
  }

  @Override
  public Iterable<Map.Entry<Packed, Long>> all() throws Exception {
    return state.entries();
  }

  @Override
  public boolean isEmpty() throws Exception {
    return state.isEmpty();
  }

  @Override
  public void apply(List<NetChange> changes) throws Exception {
    for (NetChange change : changes) {
      long copies = distinct ? change.count() : KeptRows.plus(state.get(change.identity()), change);
      if (copies > 0) {
        state.put(change.identity(), copies);
      } else {
        state.remove(change.identity());
      }
    }
  }
}
