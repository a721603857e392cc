package dev.refinery.runtime.sql;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlOperator;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Nested;
import java.util.List;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/** Each row with each element of an array. */
final class Unnest extends SqlOperator implements OneInputStreamOperator<RowData, RowData> {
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
  public void open() throws Exception {
    super.open();
    elements = evaluator.compile(array, input);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    int sign = RowDataUtil.isAccumulateMsg(row) ? 1 : -1;
    List<@Nullable Object> all;
    try {
      all =
          elements.of(row) instanceof ArrayData data
              ? Nested.elements(array.type().getChildren().get(0), data)
              : List.of();
    } catch (RuntimeException e) {
      failing.add(row, input, e, sign);
      return;
    }
    for (int i = 0; i < all.size(); i++) {
      emit(new JoinedRowData(row, GenericRowData.of(all.get(i), i + 1)), sign);
    }
    if (all.isEmpty() && outer) {
      emit(new JoinedRowData(row, new GenericRowData(2)), sign);
    }
  }
}
