package dev.refinery.runtime.integrity;

import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/**
 * Nets the failures of a {@link RuleGate}, and stops the job if one is still there at a barrier.
 */
final class FailGuard extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<RowData, Void> {
  private static final long serialVersionUID = 1L;
  private static final String STATE = "rows";

  private transient ValueState<Long> rows;

  /** Zero in every checkpoint, since a barrier that finds more stops the job. */
  private transient long failingRows;

  static void attach(DataStream<RowData> failures, String uid) {
    failures
        .keyBy(failure -> failure.getString(0).toString(), BasicTypeInfo.STRING_TYPE_INFO)
        .transform("Guard " + uid, BasicTypeInfo.VOID_TYPE_INFO, new FailGuard())
        .uid(uid);
  }

  @Override
  public void open() throws Exception {
    super.open();
    rows = getPartitionedState(new ValueStateDescriptor<>(STATE, BasicTypeInfo.LONG_TYPE_INFO));
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    int sign = RowDataUtil.isAccumulateMsg(element.getValue()) ? 1 : -1;
    long count = Objects.requireNonNullElse(rows.value(), 0L) + sign;
    rows.update(count == 0 ? null : count);
    failingRows += sign;
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (failingRows != 0) {
      try (Stream<String> messages =
          this.<String>getKeyedStateBackend().getKeys(STATE, VoidNamespace.INSTANCE)) {
        throw RefineryException.badCut(messages.findFirst().orElseThrow());
      }
    }
  }
}
