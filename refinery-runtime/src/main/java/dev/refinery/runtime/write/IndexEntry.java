package dev.refinery.runtime.write;

import dev.refinery.rows.Codec;
import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The stored rows of one key, each as its hash and its id. At a barrier a keyed table has one;
 * between barriers a replacement can arrive before the retraction of the row that it replaces.
 */
final class IndexEntry {
  static final Codec<IndexEntry> CODEC = new Format();

  private record Row(long hash, long id) {}

  private final List<Row> rows = new ArrayList<>(2);

  int rows() {
    return rows.size();
  }

  void add(long hash, long id) {
    rows.add(new Row(hash, id));
  }

  /** Returns the id of the newest row with this hash. */
  OptionalLong remove(long hash) {
    for (int i = rows.size() - 1; i >= 0; i--) {
      if (rows.get(i).hash == hash) {
        return OptionalLong.of(rows.remove(i).id);
      }
    }
    return OptionalLong.empty();
  }

  private static final class Format implements Codec<IndexEntry> {
    private static final long serialVersionUID = 1L;

    @Override
    public void write(IndexEntry entry, DataOutputView out) throws IOException {
      Varints.write(entry.rows(), out);
      for (Row row : entry.rows) {
        out.writeLong(row.hash);
        Varints.write(row.id, out);
      }
    }

    @Override
    public IndexEntry read(DataInputView in) throws IOException {
      IndexEntry entry = new IndexEntry();
      for (long rows = Varints.read(in); rows > 0; rows--) {
        entry.add(in.readLong(), Varints.read(in));
      }
      return entry;
    }
  }
}
