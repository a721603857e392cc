package dev.refinery.runtime.integrity;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/** Counts the failures of a {@link RuleGate} as failing rows of its table. It emits nothing. */
final class FailGuard extends SqlOperator implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  FailGuard(TableName table) {
    super(table);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    String reason = element.getValue().getString(0).toString();
    failing.add(reason, () -> reason, RowDataUtil.isAccumulateMsg(element.getValue()) ? 1 : -1);
  }
}
