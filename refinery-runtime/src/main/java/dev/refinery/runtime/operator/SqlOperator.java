package dev.refinery.runtime.operator;

import dev.refinery.lake.TableName;
import dev.refinery.sql.scalar.Evaluator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;

/**
 * An operator of a table's SQL. Its output is a changelog, in which no retraction comes before its
 * row, and which at each barrier adds up to the result for the input so far.
 */
public abstract class SqlOperator extends AbstractStreamOperator<RowData> {
  private static final long serialVersionUID = 1L;

  private final TableName table;
  protected transient Evaluator evaluator;
  protected transient FailingRows failing;

  protected SqlOperator(TableName table) {
    this.table = table;
  }

  @Override
  public void open() throws Exception {
    super.open();
    evaluator = new Evaluator();
    failing = new FailingRows(table, getOperatorStateBackend());
  }

  /** Emits all that it has held back. */
  protected void settle() throws Exception {}

  @Override
  public final void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    settle();
    failing.report(checkpoint, output);
  }

  /** Emits copies of a row of its own making, or takes some back. */
  protected final void emit(RowData row, long copies) {
    for (long left = Math.abs(copies); left > 0; left--) {
      row.setRowKind(copies > 0 ? RowKind.INSERT : RowKind.DELETE);
      output.collect(new StreamRecord<>(row));
    }
  }

  /** The key is set when changes leave a buffer. */
  @Override
  public final boolean hasKeyContext1() {
    return false;
  }

  @Override
  public final boolean hasKeyContext2() {
    return false;
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeAll(evaluator);
  }
}
