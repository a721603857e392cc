package dev.refinery.runtime.sql;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlOperator;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.scalar.Eval;
import java.util.List;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/** A filter, and then a projection. */
final class Calc extends SqlOperator implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final List<Column> input;
  private final Expr condition;
  private final List<Expr> values;
  private transient List<Eval> conjuncts;
  private transient List<Eval> projection;

  Calc(TableName table, List<Column> input, Expr condition, List<? extends Expr> values) {
    super(table);
    this.input = input;
    this.condition = condition;
    this.values = List.copyOf(values);
  }

  @Override
  public void open() throws Exception {
    super.open();
    conjuncts = evaluator.compile(Conditions.conjuncts(condition), input);
    projection = evaluator.compile(values, input);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    RowData result;
    try {
      if (!Eval.allHold(conjuncts, row)) {
        return;
      }
      result = Eval.row(projection, row);
    } catch (RuntimeException e) {
      failing.add(row, input, e, RowDataUtil.isAccumulateMsg(row) ? 1 : -1);
      return;
    }
    output.collect(new StreamRecord<>(result));
  }
}
