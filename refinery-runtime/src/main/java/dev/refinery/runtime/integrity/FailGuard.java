package dev.refinery.runtime.integrity;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlRowStep;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/** Counts the failures of a {@link RuleGate} as failing rows of its table. It emits nothing. */
final class FailGuard extends SqlRowStep {
  private static final long serialVersionUID = 1L;

  FailGuard(TableName table) {
    super(table);
  }

  @Override
  protected void accept(RowData row) {
    String reason = row.getString(0).toString();
    sql.failing.add(reason, () -> reason, RowDataUtil.isAccumulateMsg(row) ? 1 : -1);
  }
}
