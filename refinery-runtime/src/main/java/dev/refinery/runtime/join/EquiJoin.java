package dev.refinery.runtime.join;

import dev.refinery.lake.TableName;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;

/** A join on equal columns alone, where all rows of a key are partners. */
final class EquiJoin extends JoinOperator {
  private static final long serialVersionUID = 1L;

  private transient KeptRows left;
  private transient KeptRows right;

  EquiJoin(TableName table, JoinShape shape) {
    super(table, shape);
  }

  @Override
  public void open() throws Exception {
    super.open();
    left = kept(shape.left(), "left");
    right = kept(shape.right(), "right");
  }

  private KeptRows kept(JoinShape.Side side, String name) {
    return side.rows() == JoinShape.Rows.ONE
        ? new FewRows(getKeyedStateStore(), name)
        : new ManyRows(getKeyedStateStore(), name, side.rows() == JoinShape.Rows.DISTINCT);
  }

  @Override
  void apply(JoinInput input, List<NetChange> changes, List<RowData> rows) throws Exception {
    boolean partnered = keepAndPair(input, changes, rows);
    for (int i = 0; i < rows.size(); i++) {
      emitSingle(input, rows.get(i), partnered, changes.get(i).count());
    }
  }

  /** Emits what the changes mean for their partners. Returns whether any were found. */
  private boolean keepAndPair(JoinInput input, List<NetChange> changes, List<RowData> rows)
      throws Exception {
    JoinInput other = other(input);
    KeptRows own = input.left ? left : right;
    KeptRows partners = input.left ? right : left;
    boolean pairs = shape.type().yieldsPairs();
    boolean watched = shape.type().watchesPartners(other.left);
    boolean hadRows = !watched || !own.isEmpty();
    own.apply(changes);
    boolean hasRows = !watched || !own.isEmpty();
    if (!pairs && hadRows == hasRows) {
      return input.left && !partners.isEmpty();
    }
    boolean partnered = false;
    for (Map.Entry<Packed, Long> kept : partners.all()) {
      partnered = true;
      RowData partner = other.format.unpack(kept.getKey());
      if (hadRows != hasRows) {
        emitSingle(other, partner, hadRows, -kept.getValue());
      }
      for (int i = 0; i < rows.size() && pairs; i++) {
        emit(pair(input, rows.get(i), partner), changes.get(i).count() * kept.getValue());
      }
      if (hadRows != hasRows) {
        emitSingle(other, partner, hasRows, kept.getValue());
      }
    }
    return partnered;
  }
}
