package dev.refinery.runtime.join;

import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.RowFormat;
import dev.refinery.runtime.state.Store;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** One input of a join as it runs, with the changes that wait. */
final class JoinInput {
  final boolean left;
  final RowFormat format;
  final ChangeBuffer waiting;
  final Store rows;

  /** Stands in for a missing partner. */
  final RowData nulls;

  private final int[] nullsNeverMatch;

  JoinInput(JoinShape shape, boolean left, ChangeBuffer waiting, Store rows) {
    this.waiting = waiting;
    this.rows = rows;
    JoinShape.Side side = shape.side(left);
    this.left = left;
    format = new RowFormat(side.columns());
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
