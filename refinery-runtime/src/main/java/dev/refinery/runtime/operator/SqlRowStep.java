package dev.refinery.runtime.operator;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.RowStep;
import org.apache.flink.util.IOUtils;

/** A step of a table's SQL that looks at one row at a time. */
public abstract class SqlRowStep extends RowStep {
  private static final long serialVersionUID = 1L;

  private final TableName table;
  protected transient SqlRun sql;

  protected SqlRowStep(TableName table) {
    this.table = table;
  }

  @Override
  protected void open() {
    sql = new SqlRun(table, context);
  }

  @Override
  protected final void barrier(Barrier barrier) {
    sql.failing.report(barrier);
  }

  @Override
  protected final void close() throws Exception {
    IOUtils.closeAll(sql);
  }
}
