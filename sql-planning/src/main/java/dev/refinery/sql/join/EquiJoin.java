package dev.refinery.sql.join;

import dev.refinery.rows.Change;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * Joins two changelogs on equal columns. Flink's join opens a range of its state for every record;
 * this one gathers and nets changes, and looks at a key's partners once for all of them.
 */
public final class EquiJoin extends AbstractStreamOperator<RowData>
    implements TwoInputStreamOperator<RowData, RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final JoinShape shape;
  private final RowType leftColumns;
  private final RowType rightColumns;

  private transient JoinInput left;
  private transient JoinInput right;

  /** The input whose changes go first, so that rows are seldom padded and then taken back. */
  private transient JoinInput leading;

  private EquiJoin(JoinShape shape, RowType leftColumns, RowType rightColumns) {
    this.shape = shape;
    this.leftColumns = leftColumns;
    this.rightColumns = rightColumns;
  }

  /** Puts this join in the place of Flink's, and routes its inputs by our keys. */
  public static void replace(StreamNode node, JoinShape shape, RowType left, RowType right) {
    RowKey[] keys = {RowKey.at(left, shape.left().keys()), RowKey.at(right, shape.right().keys())};
    node.setOperatorFactory(SimpleOperatorFactory.of(new EquiJoin(shape, left, right)));
    node.setStatePartitioners(keys);
    node.setStateKeySerializer(Packed.TYPE.serializer());
    for (StreamEdge edge : node.getInEdges()) {
      // Flink sets the number of key groups when the job starts.
      edge.setPartitioner(new KeyGroupStreamPartitioner<>(keys[edge.getTypeNumber() - 1], 1));
    }
  }

  @Override
  public void open() throws Exception {
    super.open();
    KeyedStateStore store = getKeyedStateStore();
    left = new JoinInput(shape, true, leftColumns, store);
    right = new JoinInput(shape, false, rightColumns, store);
    leading = shape.type() == JoinShape.Type.RIGHT ? left : right;
  }

  /** The key is set when changes leave a buffer. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public boolean hasKeyContext2() {
    return false;
  }

  @Override
  public void processElement1(StreamRecord<RowData> element) throws Exception {
    take(left, element.getValue());
  }

  @Override
  public void processElement2(StreamRecord<RowData> element) throws Exception {
    take(right, element.getValue());
  }

  private void take(JoinInput input, RowData row) throws Exception {
    if (input.canHavePartners(row)) {
      input.waiting.add(
          new Change(input.key.getKey(row), input.format.pack(row), row.getRowKind()));
      if (input.waiting.isFull()) {
        drain(leading);
        drain(input);
      }
    } else if (shape.yieldsSingle(input.left, false)) {
      emitSingle(input, row, Change.sign(row.getRowKind()));
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    drain(leading);
    drain(other(leading));
  }

  private void drain(JoinInput input) throws Exception {
    input.waiting.drain(
        (key, changes) -> {
          List<NetChange> net = NetChange.of(changes, input.format);
          if (!net.isEmpty()) {
            setCurrentKey(key);
            apply(input, net);
          }
        });
  }

  private void apply(JoinInput input, List<NetChange> changes) throws Exception {
    JoinInput other = other(input);
    boolean watched = shape.watchesPartners(other.left);
    boolean hadRows = !watched || !input.rows.isEmpty();
    input.rows.apply(changes);
    boolean hasRows = !watched || !input.rows.isEmpty();
    if (!input.left && !shape.yieldsPairs() && hadRows == hasRows) {
      return;
    }
    List<RowData> rows = new ArrayList<>(changes.size());
    changes.forEach(change -> rows.add(input.format.unpack(change.row())));
    boolean partnered = false;
    for (Map.Entry<Packed, Long> kept : other.rows.all()) {
      partnered = true;
      if (input.left && !shape.yieldsPairs()) {
        break;
      }
      RowData partner = other.format.unpack(kept.getKey());
      if (hadRows != hasRows && shape.yieldsSingle(other.left, hadRows)) {
        emitSingle(other, partner, -kept.getValue());
      }
      for (int i = 0; i < rows.size() && shape.yieldsPairs(); i++) {
        emit(pair(input, rows.get(i), partner), changes.get(i).count() * kept.getValue());
      }
      if (hadRows != hasRows && shape.yieldsSingle(other.left, hasRows)) {
        emitSingle(other, partner, kept.getValue());
      }
    }
    for (int i = 0; i < rows.size() && shape.yieldsSingle(input.left, partnered); i++) {
      emitSingle(input, rows.get(i), changes.get(i).count());
    }
  }

  private void emitSingle(JoinInput input, RowData row, long count) {
    emit(shape.yieldsPairs() ? pair(input, row, other(input).nulls) : row, count);
  }

  private static RowData pair(JoinInput input, RowData row, RowData partner) {
    return input.left ? new JoinedRowData(row, partner) : new JoinedRowData(partner, row);
  }

  private void emit(RowData row, long count) {
    for (long copy = Math.abs(count); copy > 0; copy--) {
      row.setRowKind(count > 0 ? RowKind.INSERT : RowKind.DELETE);
      output.collect(new StreamRecord<>(row));
    }
  }

  private JoinInput other(JoinInput input) {
    return input.left ? right : left;
  }
}
