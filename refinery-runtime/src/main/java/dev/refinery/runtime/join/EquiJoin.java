package dev.refinery.runtime.join;

import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.sql.compiled.JoinShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;

/**
 * Joins two changelogs on equal columns. Flink's join opens a range of its state for every record;
 * this one gathers and nets changes, and looks at a key's partners once for all of them.
 */
final class EquiJoin extends AbstractStreamOperator<RowData>
    implements TwoInputStreamOperator<ChangeBatch, ChangeBatch, RowData> {
  private static final long serialVersionUID = 1L;

  private final JoinShape shape;

  private transient JoinInput left;
  private transient JoinInput right;

  /** The input whose changes go first, so that rows are seldom padded and then taken back. */
  private transient JoinInput leading;

  EquiJoin(JoinShape shape) {
    this.shape = shape;
  }

  @Override
  public void open() throws Exception {
    super.open();
    KeyedStateStore store = getKeyedStateStore();
    left = new JoinInput(shape, true, store);
    right = new JoinInput(shape, false, store);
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
  public void processElement1(StreamRecord<ChangeBatch> element) throws Exception {
    take(left, element.getValue());
  }

  @Override
  public void processElement2(StreamRecord<ChangeBatch> element) throws Exception {
    take(right, element.getValue());
  }

  private void take(JoinInput input, ChangeBatch batch) throws Exception {
    input.waiting.add(batch);
    if (input.waiting.isFull()) {
      drain(leading);
      drain(input);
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
    List<RowData> rows = new ArrayList<>(changes.size());
    changes.forEach(change -> rows.add(input.format.unpack(change.row())));
    boolean partnered = input.canHavePartners(rows.get(0)) && keepAndPair(input, changes, rows);
    for (int i = 0; i < rows.size() && shape.yieldsSingle(input.left, partnered); i++) {
      emitSingle(input, rows.get(i), changes.get(i).count());
    }
  }

  /** Emits what the changes mean for their partners. Returns whether any were found. */
  private boolean keepAndPair(JoinInput input, List<NetChange> changes, List<RowData> rows)
      throws Exception {
    JoinInput other = other(input);
    boolean watched = shape.watchesPartners(other.left);
    boolean hadRows = !watched || !input.rows.isEmpty();
    input.rows.apply(changes);
    boolean hasRows = !watched || !input.rows.isEmpty();
    if (!shape.yieldsPairs() && hadRows == hasRows) {
      return input.left && !other.rows.isEmpty();
    }
    boolean partnered = false;
    for (Map.Entry<Packed, Long> kept : other.rows.all()) {
      partnered = true;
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
    return partnered;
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
