package dev.refinery.runtime.operator;

import com.google.common.collect.Iterables;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;

/** Flink calls every operator of a restored job restored, also one that the checkpoint lacks. */
public final class FirstStart {
  private FirstStart() {}

  /** Whether no checkpoint has this operator. It answers once for each start. */
  public static boolean of(StateInitializationContext context) throws Exception {
    ListState<Boolean> started =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("started", BasicTypeInfo.BOOLEAN_TYPE_INFO));
    boolean first = Iterables.isEmpty(started.get());
    if (first) {
      started.add(true);
    }
    return first;
  }
}
