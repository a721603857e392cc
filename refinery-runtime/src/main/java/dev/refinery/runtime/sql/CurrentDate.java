package dev.refinery.runtime.sql;

import com.google.common.collect.Iterables;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.operator.SqlOperator;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** The one row of CURRENT_DATE, which follows the clock at barriers, and tells the committer. */
final class CurrentDate extends SqlOperator implements OneInputStreamOperator<Boolean, RowData> {
  private static final long serialVersionUID = 1L;

  private final InstantSource clock;
  private transient ListState<Integer> state;

  CurrentDate(String namespace, InstantSource clock) {
    super(new TableName(namespace, ""));
    this.clock = clock;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("day", BasicTypeInfo.INT_TYPE_INFO));
  }

  @Override
  public void processElement(StreamRecord<Boolean> tick) throws Exception {
    settle();
  }

  @Override
  protected void settle() throws Exception {
    Integer before = Iterables.getFirst(state.get(), null);
    int today = (int) LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC).toEpochDay();
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0
        && (before == null || today > before)) {
      if (before != null) {
        emit(GenericRowData.of(before), -1);
      }
      emit(GenericRowData.of(today), 1);
      state.update(List.of(today));
      new WriterReport.Dated(LocalDate.ofEpochDay(today)).send(output);
    }
  }
}
