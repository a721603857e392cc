package dev.refinery.runtime.sql;

import com.google.common.collect.Iterables;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.operator.SqlOperator;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Emits the rows of VALUES, once in the life of its state. */
final class Constants extends SqlOperator implements OneInputStreamOperator<Boolean, RowData> {
  private static final long serialVersionUID = 1L;

  private final List<List<Literal>> rows;
  private transient ListState<Boolean> state;
  private transient boolean emitted;

  Constants(TableName table, Relation.Values values) {
    super(table);
    rows = values.rows();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("emitted", BasicTypeInfo.BOOLEAN_TYPE_INFO));
    emitted = !Iterables.isEmpty(state.get());
  }

  /** Rows that come before the other inputs are seldom joined twice. */
  @Override
  public void processElement(StreamRecord<Boolean> tick) throws Exception {
    settle();
  }

  @Override
  protected void settle() throws Exception {
    if (!emitted && getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      rows.forEach(row -> emit(GenericRowData.of(row.stream().map(Literal::value).toArray()), 1));
      state.add(true);
    }
    emitted = true;
  }
}
