package dev.refinery.runtime.operator;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Routing;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * An operator whose result for a key depends on all of that key's rows. It takes changes in as its
 * buffer fills, but emits results only at a barrier: so a large load restates no group again and
 * again.
 */
public abstract class GroupOperator extends SqlOperator
    implements OneInputStreamOperator<ChangeBatch, RowData> {
  private static final long serialVersionUID = 1L;
  private static final int UNSETTLED_IN_MEMORY_MAX = 100_000;

  protected transient KeyedPages state;

  /** One of this subtask's keys, under which it keeps what belongs to none. */
  protected transient Packed home;

  private transient ChangeBuffer buffer;
  private transient Set<Packed> unsettled;
  private transient Supplier<MapState<Packed, Boolean>> unsettledOnDisk;
  private transient boolean hasSpilled;

  protected GroupOperator(TableName table) {
    super(table);
  }

  @Override
  public void open() throws Exception {
    super.open();
    state = new KeyedPages(getKeyedStateStore(), "groups");
    TaskInfo task = getRuntimeContext().getTaskInfo();
    home =
        Routing.keyOfEachGroup(task.getMaxNumberOfParallelSubtasks())
            .get(
                KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                        task.getMaxNumberOfParallelSubtasks(),
                        task.getNumberOfParallelSubtasks(),
                        task.getIndexOfThisSubtask())
                    .getStartKeyGroup());
    buffer = new ChangeBuffer();
    unsettled = new LinkedHashSet<>();
    unsettledOnDisk =
        Suppliers.memoize(
            () ->
                getKeyedStateStore()
                    .getMapState(
                        new MapStateDescriptor<>(
                            "unsettled", Packed.TYPE, BasicTypeInfo.BOOLEAN_TYPE_INFO)));
  }

  /**
   * Applies changes to the current key's group, and if it {@code settles}, emits how its result has
   * changed.
   */
  protected abstract void apply(Packed key, List<Change> changes, boolean settles)
      throws IOException;

  @Override
  public final void processElement(StreamRecord<ChangeBatch> element) throws Exception {
    buffer.add(element.getValue());
    if (!buffer.isFull()) {
      return;
    }
    buffer.drain(
        (key, changes) -> {
          setCurrentKey(key);
          apply(key, changes, false);
          unsettled.add(key);
        });
    if (unsettled.size() > UNSETTLED_IN_MEMORY_MAX) {
      setCurrentKey(home);
      unsettledOnDisk.get().putAll(Maps.asMap(unsettled, key -> true));
      unsettled.clear();
      hasSpilled = true;
    }
  }

  @Override
  protected void settle() throws Exception {
    buffer.drain(
        (key, changes) -> {
          setCurrentKey(key);
          apply(key, changes, true);
          unsettled.remove(key);
        });
    settle(unsettled);
    unsettled = new LinkedHashSet<>();
    if (hasSpilled) {
      setCurrentKey(home);
      settle(unsettledOnDisk.get().keys());
      setCurrentKey(home);
      unsettledOnDisk.get().clear();
      hasSpilled = false;
    }
  }

  protected final void settle(Iterable<Packed> keys) throws IOException {
    for (Packed key : keys) {
      setCurrentKey(key);
      apply(key, List.of(), true);
    }
  }
}
