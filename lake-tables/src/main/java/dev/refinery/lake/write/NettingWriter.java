package dev.refinery.lake.write;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import dev.refinery.lake.rows.RowHasher;
import dev.refinery.lake.rows.RowKey;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;

/**
 * Writes a derived table from the changelog of its SQL. Changes are netted first, so a row that
 * came and went, or changed and changed back, reaches neither the table nor the tables after it.
 */
public final class NettingWriter extends TableWriter {
  private static final long serialVersionUID = 1L;

  private static final int MOVED_KEYS_MAX = 10_000;

  private final Target target;
  private final RowKey key;
  private final ValueStateDescriptor<IndexEntry> indexDescriptor =
      new ValueStateDescriptor<>("index", IndexEntry.TYPE);

  private transient ValueState<IndexEntry> index;
  private transient IndexedFiles files;
  private transient RowDataSerializer serializer;
  private transient RowHasher hasher;
  private transient Map<HashCode, Change> buffer;
  private transient long bufferedBytes;

  /** Zero in every checkpoint, since a barrier that finds more stops the job. */
  private transient long keysWithSeveralRows;

  private static final class Change {
    final RowData key;
    final long hash;
    final BinaryRowData row;
    int count;

    Change(RowData key, long hash, BinaryRowData row) {
      this.key = key;
      this.hash = hash;
      this.row = row;
    }

    long bytes() {
      return row.getSizeInBytes() + (long) BUFFER_ENTRY_OVERHEAD_BYTES;
    }
  }

  private NettingWriter(Target target, RowKey key) {
    this.target = target;
    this.key = key;
  }

  /** With no key columns, equal rows may repeat. */
  public static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> changes, Target target, List<String> keyColumns) {
    RowKey key = RowKey.of(target.columns(), keyColumns);
    return changes
        .keyBy(key, key.type())
        .transform(
            "Write " + target.name(),
            InternalTypeInfo.of(target.columns()),
            new NettingWriter(target, key))
        .uid(target.name() + "/write");
  }

  @Override
  public void open() throws Exception {
    super.open();
    index = getPartitionedState(indexDescriptor);
    hasher = new RowHasher(target.columns());
    buffer = new LinkedHashMap<>();
    files = open(target, new Moves());
    serializer = new RowDataSerializer(target.columns());
  }

  /** Equal rows of a table without a key share an entry, which is updated once for all of them. */
  private final class Moves implements IndexedFiles.Relocation {
    private final Map<RowData, Map<RowLocation, RowLocation>> byKey = new HashMap<>();

    @Override
    public void moved(RowData row, RowLocation from, RowLocation to) throws IOException {
      byKey.computeIfAbsent(key.getKey(row), unused -> new HashMap<>(2)).put(from, to);
      if (byKey.size() >= MOVED_KEYS_MAX) {
        fileDone();
      }
    }

    @Override
    public void fileDone() throws IOException {
      for (Map.Entry<RowData, Map<RowLocation, RowLocation>> moves : byKey.entrySet()) {
        setCurrentKey(moves.getKey());
        IndexEntry entry = index.value().copy();
        checkState(
            entry.move(moves.getValue()) == moves.getValue().size(),
            "The index of %s does not have a row of its file",
            target.name());
        index.update(entry);
      }
      byKey.clear();
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    RowData row = element.getValue();
    HashCode hash = hasher.hash(row);
    Change change = buffer.get(hash);
    if (change == null) {
      change =
          new Change((RowData) getCurrentKey(), hash.asLong(), serializer.toBinaryRow(row).copy());
      buffer.put(hash, change);
      bufferedBytes += change.bytes();
    }
    RowKind kind = row.getRowKind();
    change.count += kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER ? 1 : -1;
    if (change.count == 0) {
      buffer.remove(hash);
      bufferedBytes -= change.bytes();
    } else if (bufferedBytes > BUFFER_BYTES_MAX) {
      flush();
    }
  }

  @Override
  protected void settle() throws IOException {
    flush();
    if (keysWithSeveralRows > 0) {
      throw duplicateKey();
    }
  }

  private void flush() throws IOException {
    Map<RowData, List<Change>> byKey = Maps.newLinkedHashMapWithExpectedSize(buffer.size());
    for (Change change : buffer.values()) {
      byKey.computeIfAbsent(change.key, unused -> new ArrayList<>(2)).add(change);
    }
    buffer.clear();
    bufferedBytes = 0;
    for (Map.Entry<RowData, List<Change>> changes : byKey.entrySet()) {
      setCurrentKey(changes.getKey());
      apply(changes.getValue());
    }
  }

  private void apply(List<Change> changes) throws IOException {
    IndexEntry stored = index.value();
    // Heap state hands out the object that a running checkpoint may be writing.
    IndexEntry entry = stored == null ? new IndexEntry() : stored.copy();
    int rowsBefore = entry.rows();
    List<RowData> removed = new ArrayList<>(1);
    List<RowData> added = new ArrayList<>(1);
    for (Change change : changes) {
      for (int i = change.count; i < 0; i++) {
        Optional<RowLocation> location = entry.remove(change.hash);
        checkState(location.isPresent(), "%s retracted a row that it never had", target.name());
        files.delete(location.get(), change.row);
        removed.add(change.row);
      }
      for (int i = 0; i < change.count; i++) {
        entry.add(change.hash, files.append(change.row));
        added.add(change.row);
      }
    }
    index.update(entry.rows() == 0 ? null : entry);
    if (!key.isWholeRow()) {
      keysWithSeveralRows += (entry.rows() > 1 ? 1 : 0) - (rowsBefore > 1 ? 1 : 0);
    }
    for (int i = 0; i < Math.max(removed.size(), added.size()); i++) {
      emit(i < removed.size() ? removed.get(i) : null, i < added.size() ? added.get(i) : null);
    }
  }

  private RefineryException duplicateKey() throws IOException {
    KeyedStateBackend<RowData> backend = getKeyedStateBackend();
    try (Stream<RowData> keys =
        backend.getKeys(indexDescriptor.getName(), VoidNamespace.INSTANCE)) {
      for (Iterator<RowData> each = keys.iterator(); each.hasNext(); ) {
        RowData candidate = each.next();
        setCurrentKey(candidate);
        int rows = index.value().rows();
        if (rows > 1) {
          return RefineryException.badCut(
              ("Table %s has %d rows for the key %s, so the job stopped at its last good commit."
                      + " Add a column to the table's key, or change its SQL or the data so that"
                      + " each key has one row.")
                  .formatted(target.name(), rows, key.describe(candidate)));
        }
      }
    }
    throw new IllegalStateException(target.name() + " lost count of its duplicate keys");
  }
}
