package dev.refinery.job.history;

import dev.refinery.job.keyed.SpoolingWriter;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import dev.refinery.runtime.job.JobPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Writes a source's history and its companion table. Its output is the history's changelog. */
public final class HistoryWriter extends SpoolingWriter<HistoryEvent> implements KeyHistory.Tables {
  private static final long serialVersionUID = 1L;

  private final HistoryPlan plan;
  private final HistoryEvents events;
  private final ValueStateDescriptor<HistoryHead> descriptor;
  private transient ValueState<HistoryHead> head;
  private transient ListState<Packed> truncateState;
  private transient List<HistoryEvent> truncates;
  private transient KeyHistory history;

  private HistoryWriter(
      HistoryPlan plan,
      TargetTable table,
      TargetTable eventTable,
      boolean hasBootstrap,
      boolean follow) {
    super(plan.source(), table, eventTable, hasBootstrap, follow);
    this.plan = plan;
    events = new HistoryEvents(plan);
    descriptor = new ValueStateDescriptor<>("head", new HistoryHead.Format(plan));
  }

  /** Takes the events from the side output of the source's ingest. */
  public static SingleOutputStreamOperator<RowData> attach(
      SingleOutputStreamOperator<RowData> ingest,
      HistoryPlan plan,
      String project,
      JobPlan job,
      boolean hasBootstrap) {
    TargetTable table = job.target(plan.table(project));
    TargetTable eventTable = job.target(plan.eventTable(project));
    return new HistoryWriter(plan, table, eventTable, hasBootstrap, job.follow())
        .attach(ingest.getSideOutput(plan.events()));
  }

  @Override
  public void open() throws Exception {
    super.open();
    head = getPartitionedState(descriptor);
    truncateState = truncateState(Packed.TYPE);
    truncates = new ArrayList<>();
    truncateState.get().forEach(truncate -> truncates.add(unpack(truncate)));
    MapState<Long, StoredTree.Node<HistoryEntry>> nodes =
        getPartitionedState(
            new MapStateDescriptor<>(
                "entries", BasicTypeInfo.LONG_TYPE_INFO, new HistoryEntry.Format(plan)));
    history = new KeyHistory(plan, new Nodes(nodes), this, truncates);
  }

  @Override
  protected HistoryEvent read(GenericRowData event) {
    return events.read(event);
  }

  @Override
  protected void addTruncate(Packed packed) throws Exception {
    HistoryEvent truncate = unpack(packed);
    if (truncates.stream().noneMatch(known -> known.position().equals(truncate.position()))) {
      truncates.add(truncate);
      truncateState.add(packed);
      if (writesTruncates()) {
        addNote(truncate.row());
      }
    }
  }

  @Override
  protected void sweep() throws Exception {
    applyToAllKeys(descriptor);
  }

  @Override
  protected void apply(List<Change> changes, boolean certainlyNew) throws IOException {
    HistoryHead before =
        Objects.requireNonNullElse(certainlyNew ? null : head.value(), HistoryHead.EMPTY);
    head.update(
        history.apply(before, changes.stream().map(change -> unpack(change.row())).toList()));
  }

  private record Nodes(MapState<Long, StoredTree.Node<HistoryEntry>> state)
      implements StoredTree.Store<HistoryEntry> {
    @Override
    public StoredTree.Node<HistoryEntry> get(long id) {
      try {
        return state.get(id);
      } catch (Exception e) {
        throw new FlinkRuntimeException(e);
      }
    }

    @Override
    public void set(long id, StoredTree.@Nullable Node<HistoryEntry> node) {
      try {
        if (node == null) {
          state.remove(id);
        } else {
          state.put(id, node);
        }
      } catch (Exception e) {
        throw new FlinkRuntimeException(e);
      }
    }
  }
}
