package dev.refinery.runtime.join;

import dev.refinery.lake.TableName;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.NetChange;
import dev.refinery.runtime.operator.SqlOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;

/**
 * Joins two changelogs. It gathers and nets changes, and looks at a key's partners once for all of
 * them.
 */
abstract class JoinOperator extends SqlOperator
    implements TwoInputStreamOperator<ChangeBatch, ChangeBatch, RowData> {
  private static final long serialVersionUID = 1L;

  final JoinShape shape;
  private transient JoinInput left;
  private transient JoinInput right;

  JoinOperator(TableName table, JoinShape shape) {
    super(table);
    this.shape = shape;
  }

  @Override
  public void open() throws Exception {
    super.open();
    left = new JoinInput(shape, true);
    right = new JoinInput(shape, false);
  }

  /** Applies the changes of the current key, whose {@code rows} could have partners. */
  abstract void apply(JoinInput input, List<NetChange> changes, List<RowData> rows)
      throws Exception;

  @Override
  public final void processElement1(StreamRecord<ChangeBatch> element) throws Exception {
    take(left, element.getValue());
  }

  @Override
  public final void processElement2(StreamRecord<ChangeBatch> element) throws Exception {
    take(right, element.getValue());
  }

  private void take(JoinInput input, ChangeBatch batch) throws Exception {
    input.waiting.add(batch);
    if (input.waiting.isFull()) {
      drain(right);
      drain(input);
    }
  }

  /** The right's changes go first, so that rows are seldom padded and then taken back. */
  @Override
  protected final void settle() throws Exception {
    drain(right);
    drain(left);
  }

  private void drain(JoinInput input) throws Exception {
    input.waiting.drain(
        (key, changes) -> {
          List<NetChange> net = NetChange.of(changes, input.format);
          List<RowData> rows = new ArrayList<>(net.size());
          net.forEach(change -> rows.add(input.format.unpack(change.identity())));
          if (!rows.isEmpty() && input.canHavePartners(rows.get(0))) {
            setCurrentKey(key);
            apply(input, net, rows);
          } else {
            for (int i = 0; i < rows.size(); i++) {
              emitSingle(input, rows.get(i), false, net.get(i).count());
            }
          }
        });
  }

  /** Emits a row by itself, if this kind of join has those with partners, or those without. */
  final void emitSingle(JoinInput input, RowData row, boolean partnered, long copies) {
    if (shape.type().yieldsSingle(input.left, partnered)) {
      emit(shape.type().yieldsPairs() ? pair(input, row, other(input).nulls) : row, copies);
    }
  }

  static RowData pair(JoinInput input, RowData row, RowData partner) {
    return input.left ? new JoinedRowData(row, partner) : new JoinedRowData(partner, row);
  }

  final JoinInput other(JoinInput input) {
    return input.left ? right : left;
  }
}
