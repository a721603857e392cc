package dev.refinery.runtime.write;

import static com.google.common.base.Preconditions.checkState;

import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.operator.FailingRows;
import dev.refinery.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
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
  private transient IndexedFiles files;

  private transient FailingRows repeatedKeys;

  /** With a key of no columns, equal rows may repeat. */
  NettingWriter(TargetTable target, RowKey key, boolean follow) {
    super(follow);
    this.target = target;
    this.key = key;
    format = new RowFormat(target.columns());
  }

  @Override
  protected void open() throws Exception {
    super.open();
    files = open(target);
    repeatedKeys = new FailingRows(target.name(), context);
  }

  @Override
  protected RowKey keyIn(RowType columns) {
    return key;
  }

  @Override
  protected void apply(Packed packedKey, Store state, List<Change> changes, boolean certainlyNew) {
    List<NetChange> net = NetChange.of(changes, format);
    if (net.isEmpty()) {
      return;
    }
    IndexEntry entry =
        Objects.requireNonNullElseGet(
            certainlyNew ? null : state.get(IndexEntry.CODEC), IndexEntry::new);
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
    state.set(entry.rows() == 0 ? null : entry, IndexEntry.CODEC);
    if (!key.isWholeRow() && (entry.rows() > 1) != (rowsBefore > 1)) {
      String text = key.describe(packedKey);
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
  protected void settle(Barrier barrier) {
    repeatedKeys.report(barrier);
  }
}
