package dev.refinery.job.history;

import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.rows.Codec;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The state of a key's history, beside its entries.
 *
 * @param truncates how many of the writer's truncates its revisions reflect
 * @param newest the highest {@code _kafka_max_timestamp} of its events
 * @param highest by partition, the highest {@code order_by} that is not null
 * @param deleted the partitions whose last event is a delete
 */
record HistoryHead(
    StoredTree.Top top,
    int truncates,
    long newest,
    Map<Integer, Object> highest,
    Set<Integer> deleted) {
  static final HistoryHead EMPTY =
      new HistoryHead(StoredTree.Top.EMPTY, 0, Long.MIN_VALUE, Map.of(), Set.of());

  static final class Format implements Codec<HistoryHead> {
    private static final long serialVersionUID = 1L;

    private final RowFormat levels;

    Format(HistoryPlan plan) {
      levels = new RowFormat(RowType.of(new IntType(), plan.boundType()));
    }

    @Override
    public void write(HistoryHead head, DataOutputView out) throws IOException {
      Varints.write(head.top.root(), out);
      Varints.write(head.top.lastId(), out);
      Varints.write(head.truncates, out);
      Varints.write(head.newest, out);
      Varints.write(head.highest.size(), out);
      for (Map.Entry<Integer, Object> level : head.highest.entrySet()) {
        Packed.TYPE.write(levels.pack(GenericRowData.of(level.getKey(), level.getValue())), out);
      }
      Varints.write(head.deleted.size(), out);
      for (int partition : head.deleted) {
        Varints.write(partition, out);
      }
    }

    @Override
    public HistoryHead read(DataInputView in) throws IOException {
      StoredTree.Top top = new StoredTree.Top(Varints.read(in), Varints.read(in));
      int truncates = (int) Varints.read(in);
      long newest = Varints.read(in);
      Map<Integer, Object> highest = new HashMap<>();
      for (long count = Varints.read(in); count > 0; count--) {
        GenericRowData level = levels.unpack(Packed.TYPE.read(in));
        highest.put(level.getInt(0), level.getField(1));
      }
      Set<Integer> deleted = new HashSet<>();
      for (long count = Varints.read(in); count > 0; count--) {
        deleted.add((int) Varints.read(in));
      }
      return new HistoryHead(top, truncates, newest, highest, deleted);
    }
  }
}
