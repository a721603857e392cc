package dev.refinery.runtime.sql;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlRowStep;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.scalar.Eval;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/** A filter, and then a projection. */
final class Calc extends SqlRowStep {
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
  protected void open() {
    super.open();
    conjuncts = sql.evaluator.compile(Conditions.conjuncts(condition), input);
    projection = sql.evaluator.compile(values, input);
  }

  @Override
  protected void accept(RowData row) {
    RowData result;
    try {
      if (!Eval.allHold(conjuncts, row)) {
        return;
      }
      result = Eval.row(projection, row);
    } catch (RuntimeException e) {
      sql.failing.add(row, input, e, RowDataUtil.isAccumulateMsg(row) ? 1 : -1);
      return;
    }
    context.emit(result);
  }
}
