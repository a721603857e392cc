package dev.refinery.runtime.join;

import dev.refinery.rows.Codec;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Varints;
import dev.refinery.runtime.state.Store;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Keeps a key's rows as one value, which RocksDB finds far faster than the start of a range. */
final class FewRows implements KeptRows {
  private static final Codec<Rows> ROWS = new Format();

  private final Store state;

  private record Rows(Map<Packed, Long> copies) {}

  FewRows(Store state) {
    this.state = state;
  }

  @Override
  public boolean forEach(BiConsumer<Packed, Long> action) {
    Map<Packed, Long> rows = stored();
    rows.forEach(action);
    return !rows.isEmpty();
  }

  @Override
  public boolean isEmpty() {
    return state.get() == null;
  }

  @Override
  public void apply(List<NetChange> changes) {
    Map<Packed, Long> rows = new LinkedHashMap<>(stored());
    for (NetChange change : changes) {
      long copies = KeptRows.plus(rows.remove(change.identity()), change);
      if (copies > 0) {
        rows.put(change.identity(), copies);
      }
    }
    state.set(rows.isEmpty() ? null : new Rows(rows), ROWS);
  }

  private Map<Packed, Long> stored() {
    Rows rows = state.get(ROWS);
    return rows == null ? Map.of() : rows.copies;
  }

  private static final class Format implements Codec<Rows> {
    private static final long serialVersionUID = 1L;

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
