package dev.refinery.sql.algebra;

import com.google.common.math.LongMath;
import java.util.List;
import java.util.Map;

/**
 * A bound query. It keeps its last ORDER BY apart, as a table has no order and a query's output
 * has.
 *
 * @param rows with the selected columns, and any others that the order needs
 */
public record Selection(
    Relation rows, List<Column> columns, List<SortField> order, long offset, long fetch) {
  public static final long ALL = Long.MAX_VALUE;

  public static Selection of(Relation rows) {
    return new Selection(rows, rows.columns(), List.of(), 0, ALL);
  }

  /** The selected rows, in no order. */
  public Relation unordered(Column.Ids ids) {
    if (offset == 0 && fetch == ALL) {
      return rows.select(columns);
    }
    Column number = ids.next(Types.BIGINT);
    long last = LongMath.saturatedAdd(offset, fetch);
    WindowCall call =
        new WindowCall(AggregateCall.of(Aggregation.Own.ROW_NUMBER, Types.BIGINT), Frame.RUNNING);
    return new Relation.Window(rows, List.of(), order, List.of(), Map.of(number, call), last)
        .where(
            Conditions.and(
                Conditions.compare(number, ">", Literal.of(offset)),
                Conditions.compare(number, "<=", Literal.of(last))))
        .select(columns);
  }
}
