package dev.refinery.runtime.operator;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.flow.StepContext;
import dev.refinery.sql.scalar.Evaluator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * What each step of a table's SQL has as it runs. The step's output is a changelog, in which no
 * retraction comes before its row, and which at each whole barrier adds up to the result so far.
 */
public final class SqlRun implements AutoCloseable {
  public final Evaluator evaluator = new Evaluator();
  public final FailingRows failing;
  private final StepContext context;

  public SqlRun(TableName table, StepContext context) {
    this.context = context;
    failing = new FailingRows(table, context);
  }

  /** Emits copies of a row of the step's own making, or takes some back. */
  public void emit(RowData row, long copies) {
    for (long left = Math.abs(copies); left > 0; left--) {
      row.setRowKind(copies > 0 ? RowKind.INSERT : RowKind.DELETE);
      context.emit(row);
    }
  }

  @Override
  public void close() throws Exception {
    evaluator.close();
  }
}
