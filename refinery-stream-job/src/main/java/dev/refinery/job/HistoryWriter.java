package dev.refinery.job;

import dev.refinery.lake.commit.JobPlan;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.Target;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Packer;
import dev.refinery.rows.RowFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Writes a source's history and its companion table. Its output is the history's changelog. */
final class HistoryWriter extends SpoolingWriter {
  private static final long serialVersionUID = 1L;

  private final HistoryPlan plan;
  private final Target table;
  private final Target eventTable;
  private final HistoryEvents events;
  private final RowFormat format;
  private final ValueStateDescriptor<HistoryHead> descriptor;
  private transient ValueState<HistoryHead> head;
  private transient ListState<Packed> truncateState;
  private transient List<HistoryEvent> truncates;
  private transient IndexedFiles versions;
  private transient IndexedFiles notes;
  private transient KeyHistory history;

  private HistoryWriter(
      HistoryPlan plan, Target table, Target eventTable, boolean hasBacklog, boolean follow) {
    super(hasBacklog, follow);
    this.plan = plan;
    this.table = table;
    this.eventTable = eventTable;
    events = new HistoryEvents(plan);
    format = new RowFormat(plan.eventColumns());
    descriptor = new ValueStateDescriptor<>("head", new HistoryHead.Format(plan));
  }

  static SingleOutputStreamOperator<RowData> attach(
      SingleOutputStreamOperator<RowData> intake, HistoryFeed feed, String project, JobPlan job) {
    HistoryPlan plan = feed.plan();
    Target table = job.target(plan.table(project));
    return new HistoryWriter(
            plan, table, job.target(plan.eventTable(project)), feed.hasBacklog(), job.follow())
        .attach(
            intake.getSideOutput(plan.events()),
            new Packer(plan.eventColumns(), plan.source().key(), TRUNCATE),
            table);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    truncateState =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("truncates", Packed.TYPE));
  }

  @Override
  public void open() throws Exception {
    super.open();
    head = getPartitionedState(descriptor);
    versions = open(table);
    notes = open(eventTable);
    truncates = new ArrayList<>();
    truncateState.get().forEach(truncate -> truncates.add(unpack(truncate)));
    MapState<Long, StoredTree.Node<HistoryEntry>> nodes =
        getPartitionedState(
            new MapStateDescriptor<>(
                "entries", BasicTypeInfo.LONG_TYPE_INFO, new HistoryEntry.Format(plan)));
    history = new KeyHistory(plan, new Nodes(nodes), new Tables(), truncates);
  }

  @Override
  KeyVersions.Position positionOf(Change change) {
    return KeyVersions.Position.of(
        format.unpack(change.row()), plan.source().dataColumns().getFieldCount());
  }

  @Override
  void addTruncate(Packed packed) throws Exception {
    HistoryEvent truncate = unpack(packed);
    if (truncates.stream().noneMatch(known -> known.position().equals(truncate.position()))) {
      truncates.add(truncate);
      truncateState.add(packed);
      if (writesTruncates()) {
        notes.append(truncate.row());
      }
    }
  }

  @Override
  void sweep() throws Exception {
    applyToAllKeys(descriptor);
  }

  @Override
  protected void apply(List<Change> changes, boolean certainlyNew) throws IOException {
    HistoryHead before =
        Objects.requireNonNullElse(certainlyNew ? null : head.value(), HistoryHead.EMPTY);
    head.update(
        history.apply(before, changes.stream().map(change -> unpack(change.row())).toList()));
  }

  private HistoryEvent unpack(Packed event) {
    return events.read(format.unpack(event));
  }

  private final class Tables implements KeyHistory.Tables {
    @Override
    public long replaceVersion(long id, @Nullable RowData before, @Nullable RowData after) {
      if (before != null) {
        versions.delete(id, before);
      }
      emit(before, after);
      return after == null ? KeyEntry.NONE : versions.append(after);
    }

    @Override
    public long addEvent(RowData event) {
      return notes.append(event);
    }

    @Override
    public void removeEvent(long id, RowData event) {
      notes.delete(id, event);
    }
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
