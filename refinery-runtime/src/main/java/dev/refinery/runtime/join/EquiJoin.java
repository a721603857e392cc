package dev.refinery.runtime.join;

import dev.refinery.lake.TableName;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** A join on equal columns alone, where all rows of a key are partners. */
final class EquiJoin extends JoinStep {
  private static final long serialVersionUID = 1L;

  EquiJoin(TableName table, JoinShape shape) {
    super(table, shape);
  }

  private KeptRows kept(JoinInput input, Packed key) {
    JoinShape.Rows rows = shape.side(input.left).rows();
    return rows == JoinShape.Rows.ONE
        ? new FewRows(input.rows.at(key))
        : new ManyRows(input.rows.at(key), rows == JoinShape.Rows.DISTINCT);
  }

  @Override
  void apply(JoinInput input, Packed key, List<NetChange> changes, List<RowData> rows)
      throws Exception {
    boolean partnered = keepAndPair(input, key, changes, rows);
    for (int i = 0; i < rows.size(); i++) {
      emitSingle(input, rows.get(i), partnered, changes.get(i).count());
    }
  }

  /** Emits what the changes mean for their partners. Returns whether any were found. */
  private boolean keepAndPair(
      JoinInput input, Packed key, List<NetChange> changes, List<RowData> rows) throws Exception {
    JoinInput other = other(input);
    KeptRows own = kept(input, key);
    KeptRows partners = kept(other, key);
    boolean pairs = shape.type().yieldsPairs();
    boolean watched = shape.type().watchesPartners(other.left);
    boolean hadRows = !watched || !own.isEmpty();
    own.apply(changes);
    boolean hasRows = !watched || !own.isEmpty();
    if (!pairs && hadRows == hasRows) {
      return input.left && !partners.isEmpty();
    }
    return partners.forEach(
        (packed, copies) -> {
          RowData partner = other.format.unpack(packed);
          if (hadRows != hasRows) {
            emitSingle(other, partner, hadRows, -copies);
          }
          for (int i = 0; i < rows.size() && pairs; i++) {
            sql.emit(pair(input, rows.get(i), partner), changes.get(i).count() * copies);
          }
          if (hadRows != hasRows) {
            emitSingle(other, partner, hasRows, copies);
          }
        });
  }
}
