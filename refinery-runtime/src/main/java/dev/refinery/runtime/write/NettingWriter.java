package dev.refinery.runtime.write;

import static com.google.common.base.Preconditions.checkState;

import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Packer;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.operator.FailingRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Writes a derived table from the changelog of its SQL. Changes are netted first, so a row that
 * came and went, or changed and changed back, reaches neither the table nor the tables after it.
 */
final class NettingWriter extends TableWriter {
  private static final long serialVersionUID = 1L;

  private final TargetTable target;
  private final RowKey key;
  private final RowFormat format;
  private final ValueStateDescriptor<IndexEntry> indexDescriptor =
      new ValueStateDescriptor<>("index", IndexEntry.TYPE);

  private transient ValueState<IndexEntry> index;
  private transient IndexedFiles files;

  private transient FailingRows repeatedKeys;

  private NettingWriter(TargetTable target, RowKey key, boolean follow) {
    super(follow);
    this.target = target;
    this.key = key;
    format = new RowFormat(target.columns());
  }

  /** With no key columns, equal rows may repeat. */
  static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> changes, TargetTable target, List<String> keyColumns, boolean follow) {
    RowKey key = RowKey.of(target.columns(), keyColumns);
    return new NettingWriter(target, key, follow)
        .attach(changes, new Packer(target.columns(), key), target);
  }

  @Override
  public void open() throws Exception {
    super.open();
    index = getPartitionedState(indexDescriptor);
    files = open(target);
    repeatedKeys = new FailingRows(target.name(), getOperatorStateBackend());
  }

  @Override
  protected RowKey keyIn(RowType columns) {
    return key;
  }

  @Override
  protected void apply(List<Change> changes, boolean certainlyNew) throws IOException {
    List<NetChange> net = NetChange.of(changes, format);
    if (net.isEmpty()) {
      return;
    }
    IndexEntry stored = certainlyNew ? null : index.value();
    // Heap state hands out the object that a running checkpoint may be writing.
    IndexEntry entry = stored == null ? new IndexEntry() : stored.copy();
    int rowsBefore = entry.rows();
    List<RowData> removed = new ArrayList<>(1);
    List<RowData> added = new ArrayList<>(1);
    for (NetChange change : net) {
      RowData row = format.unpack(change.row());
      long hash = change.identity().hash64();
      for (long i = change.count(); i < 0; i++) {
        OptionalLong id = entry.remove(hash);
        checkState(id.isPresent(), "%s retracted a row that it never had", target.name());
        files.delete(id.getAsLong(), row);
        removed.add(row);
      }
      for (long i = 0; i < change.count(); i++) {
        entry.add(hash, files.append(row));
        added.add(row);
      }
    }
    index.update(entry.rows() == 0 ? null : entry);
    if (!key.isWholeRow() && (entry.rows() > 1) != (rowsBefore > 1)) {
      String text = key.describe((Packed) getCurrentKey());
      repeatedKeys.add(
          text,
          () ->
              "It has several rows for the key %s. Add a column to its key, or change its SQL or the data so that each key has one row."
                  .formatted(text),
          entry.rows() > 1 ? 1 : -1);
    }
    for (int i = 0; i < Math.max(removed.size(), added.size()); i++) {
      emit(i < removed.size() ? removed.get(i) : null, i < added.size() ? added.get(i) : null);
    }
  }

  @Override
  protected void settle(long checkpoint) throws Exception {
    repeatedKeys.report(checkpoint, output);
  }
}
