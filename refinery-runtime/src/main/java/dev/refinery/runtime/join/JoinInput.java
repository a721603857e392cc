package dev.refinery.runtime.join;

import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.RowFormat;
import dev.refinery.sql.compiled.JoinShape;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** One input of a join as it runs: the changes that wait, and the rows that are kept. */
final class JoinInput {
  final boolean left;
  final RowFormat format;

  final KeptRows rows;
  final ChangeBuffer waiting = new ChangeBuffer();

  /** Stands in for a missing partner. */
  final RowData nulls;

  private final int[] nullsNeverMatch;

  JoinInput(JoinShape shape, boolean left, KeyedStateStore store) {
    JoinShape.Side side = left ? shape.left() : shape.right();
    String name = left ? "left" : "right";
    this.left = left;
    format = new RowFormat(side.columns());

    rows =
        side.rows() == JoinShape.Rows.ONE
            ? new FewRows(store, name)
            : new ManyRows(store, name, side.rows() == JoinShape.Rows.DISTINCT);
    nulls = new GenericRowData(side.columns().getFieldCount());
    nullsNeverMatch =
        IntStream.range(0, side.keys().size())
            .filter(i -> !shape.nullsMatch().get(i))
            .map(side.keys()::get)
            .toArray();
  }

  boolean canHavePartners(RowData row) {
    for (int column : nullsNeverMatch) {
      if (row.isNullAt(column)) {
        return false;
      }
    }
    return true;
  }
}
