package dev.refinery.runtime.sql;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlRowStep;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Nested;
import java.util.List;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/** Each row with each element of an array. */
final class Unnest extends SqlRowStep {
  private static final long serialVersionUID = 1L;

  private final List<Column> input;
  private final Expr array;
  private final boolean outer;
  private transient Eval elements;

  Unnest(TableName table, Relation.Unnest plan) {
    super(table);
    input = plan.input().columns();
    array = plan.array();
    outer = plan.outer();
  }

  @Override
  protected void open() {
    super.open();
    elements = sql.evaluator.compile(array, input);
  }

  @Override
  protected void accept(RowData row) {
    int sign = RowDataUtil.isAccumulateMsg(row) ? 1 : -1;
    List<@Nullable Object> all;
    try {
      all =
          elements.of(row) instanceof ArrayData data
              ? Nested.elements(array.type().getChildren().get(0), data)
              : List.of();
    } catch (RuntimeException e) {
      sql.failing.add(row, input, e, sign);
      return;
    }
    for (int i = 0; i < all.size(); i++) {
      sql.emit(new JoinedRowData(row, GenericRowData.of(all.get(i), i + 1)), sign);
    }
    if (all.isEmpty() && outer) {
      sql.emit(new JoinedRowData(row, new GenericRowData(2)), sign);
    }
  }
}
