package dev.refinery.runtime.join;

import dev.refinery.rows.NetChange;
import dev.refinery.rows.OpaqueType;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Keeps a key's rows as one value, which RocksDB finds far faster than the start of a range. */
final class FewRows implements KeptRows {
  private final ValueState<Rows> state;

  private record Rows(Map<Packed, Long> copies) {}

  FewRows(KeyedStateStore store, String name) {
    state = store.getState(new ValueStateDescriptor<>(name + " rows as a value", new Format()));
  }

  @Override
  public Iterable<Map.Entry<Packed, Long>> all() throws IOException {
    return stored().entrySet();
  }

  @Override
  public void apply(List<NetChange> changes) throws IOException {
    Map<Packed, Long> rows = new LinkedHashMap<>(stored());
    for (NetChange change : changes) {
      long copies = KeptRows.plus(rows.remove(change.identity()), change);
      if (copies > 0) {
        rows.put(change.identity(), copies);
      }
    }
    state.update(rows.isEmpty() ? null : new Rows(rows));
  }

  private Map<Packed, Long> stored() throws IOException {
    Rows rows = state.value();
    return rows == null ? Map.of() : rows.copies;
  }

  private static final class Format extends OpaqueType<Rows> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(Rows.class);
    }

    @Override
    public void write(Rows rows, DataOutputView out) throws IOException {
      Varints.write(rows.copies.size(), out);
      for (Map.Entry<Packed, Long> row : rows.copies.entrySet()) {
        Packed.TYPE.write(row.getKey(), out);
        Varints.write(row.getValue(), out);
      }
    }

    @Override
    public Rows read(DataInputView in) throws IOException {
      Map<Packed, Long> copies = new LinkedHashMap<>(2);
      for (long rows = Varints.read(in); rows > 0; rows--) {
        copies.put(Packed.TYPE.read(in), Varints.read(in));
      }
      return new Rows(copies);
    }
  }
}
