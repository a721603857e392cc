package dev.refinery.runtime.join;

import dev.refinery.lake.TableName;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.KeyedStep;
import dev.refinery.runtime.operator.SqlRun;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.IOUtils;

/**
 * Joins two changelogs. It gathers and nets changes, and looks at a key's partners once for all of
 * them.
 */
abstract class JoinStep extends KeyedStep {
  private static final long serialVersionUID = 1L;

  final JoinShape shape;
  private final TableName table;
  transient SqlRun sql;
  private transient JoinInput left;
  private transient JoinInput right;

  JoinStep(TableName table, JoinShape shape) {
    this.table = table;
    this.shape = shape;
  }

  @Override
  protected void open() {
    sql = new SqlRun(table, context);
    left = new JoinInput(shape, true, newBuffer(), context.store().part(1));
    right = new JoinInput(shape, false, newBuffer(), context.store().part(2));
  }

  /** Applies the changes of one key, whose {@code rows} could have partners. */
  abstract void apply(JoinInput input, Packed key, List<NetChange> changes, List<RowData> rows)
      throws Exception;

  @Override
  protected final void accept(int number, ChangeBatch batch) throws Exception {
    JoinInput input = number == 0 ? left : right;
    input.waiting.add(batch);
    if (input.waiting.isFull()) {
      drain(right);
      drain(input);
    }
  }

  /** The right's changes go first, so that rows are seldom padded and then taken back. */
  @Override
  protected final void drain() throws Exception {
    drain(right);
    drain(left);
  }

  @Override
  protected final void barrier(Barrier barrier) throws Exception {
    drain();
    sql.failing.report(barrier);
  }

  private void drain(JoinInput input) throws Exception {
    input.waiting.drain(
        (key, changes) -> {
          List<NetChange> net = NetChange.of(changes, input.format);
          List<RowData> rows = new ArrayList<>(net.size());
          net.forEach(change -> rows.add(input.format.unpack(change.identity())));
          if (!rows.isEmpty() && input.canHavePartners(rows.get(0))) {
            apply(input, key, net, rows);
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
      sql.emit(shape.type().yieldsPairs() ? pair(input, row, other(input).nulls) : row, copies);
    }
  }

  static RowData pair(JoinInput input, RowData row, RowData partner) {
    return input.left ? new JoinedRowData(row, partner) : new JoinedRowData(partner, row);
  }

  final JoinInput other(JoinInput input) {
    return input.left ? right : left;
  }

  @Override
  protected final void close() throws Exception {
    IOUtils.closeAll(sql);
  }
}
