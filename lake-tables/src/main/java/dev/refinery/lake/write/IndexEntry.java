package dev.refinery.lake.write;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.refinery.lake.rows.OpaqueType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The stored rows of one key. At a barrier a keyed table has one; between barriers a replacement
 * can arrive before the retraction of the row that it replaces.
 */
final class IndexEntry {
  static final OpaqueType<IndexEntry> TYPE = new Format();

  private final ListMultimap<Long, RowLocation> locationsByHash = ArrayListMultimap.create(2, 1);

  int rows() {
    return locationsByHash.size();
  }

  void add(long hash, RowLocation location) {
    locationsByHash.put(hash, location);
  }

  Optional<RowLocation> remove(long hash) {
    List<RowLocation> copies = locationsByHash.get(hash);
    return copies.isEmpty() ? Optional.empty() : Optional.of(copies.remove(copies.size() - 1));
  }

  /** Returns how many rows were at one of the old locations. */
  long move(Map<RowLocation, RowLocation> moves) {
    long found = locationsByHash.values().stream().filter(moves::containsKey).count();
    for (Long hash : locationsByHash.keySet()) {
      locationsByHash.get(hash).replaceAll(location -> moves.getOrDefault(location, location));
    }
    return found;
  }

  IndexEntry copy() {
    IndexEntry copy = new IndexEntry();
    copy.locationsByHash.putAll(locationsByHash);
    return copy;
  }

  private static final class Format extends OpaqueType<IndexEntry> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(IndexEntry.class);
    }

    @Override
    public void write(IndexEntry entry, DataOutputView out) throws IOException {
      out.writeInt(entry.rows());
      for (Map.Entry<Long, RowLocation> row : entry.locationsByHash.entries()) {
        out.writeLong(row.getKey());
        row.getValue().write(out);
      }
    }

    @Override
    public IndexEntry read(DataInputView in) throws IOException {
      IndexEntry entry = new IndexEntry();
      for (int rows = in.readInt(); rows > 0; rows--) {
        entry.add(in.readLong(), RowLocation.read(in));
      }
      return entry;
    }
  }
}
