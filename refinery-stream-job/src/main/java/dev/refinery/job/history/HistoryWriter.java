package dev.refinery.job.history;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.keyed.SpoolingWriter;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.Codec;
import dev.refinery.rows.Packed;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.state.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/** Writes a source's history and its companion table. Its output is the history's changelog. */
public final class HistoryWriter extends SpoolingWriter<HistoryEvent> implements KeyHistory.Tables {
  private static final long serialVersionUID = 1L;

  private final HistoryPlan plan;
  private final HistoryEvents events;
  private final Codec<HistoryHead> heads;
  private transient Nodes nodes;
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
    heads = new HistoryHead.Format(plan);
  }

  public static Flow attach(
      Flow events, HistoryPlan plan, String project, JobPlan job, boolean hasBootstrap) {
    TargetTable table = job.target(plan.table(project));
    TargetTable eventTable = job.target(plan.eventTable(project));
    return new HistoryWriter(plan, table, eventTable, hasBootstrap, job.follow()).attach(events);
  }

  @Override
  protected void open() throws Exception {
    super.open();
    truncates = new ArrayList<>();
    truncateStore().scan((number, truncate) -> truncates.add(unpack(new Packed(truncate))));
    nodes = new Nodes(new HistoryEntry.Format(plan), spareStore());
    history = new KeyHistory(plan, nodes, this, truncates);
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
      truncateStore().at(truncates.size()).set(packed.bytes());
      if (writesTruncates()) {
        addNote(truncate.row());
      }
    }
  }

  @Override
  protected void sweep() throws Exception {
    applyToAllKeys();
  }

  @Override
  protected void apply(Packed key, Store state, List<Change> changes, boolean certainlyNew) {
    HistoryHead before =
        Objects.requireNonNullElse(certainlyNew ? null : state.get(heads), HistoryHead.EMPTY);
    nodes.ofKey = spareStore().at(key);
    state.set(
        history.apply(before, changes.stream().map(change -> unpack(change.row())).toList()),
        heads);
  }

  /** Those of the key that is being applied. */
  private static final class Nodes implements StoredTree.Store<HistoryEntry> {
    private final Codec<StoredTree.Node<HistoryEntry>> codec;
    private Store ofKey;

    Nodes(Codec<StoredTree.Node<HistoryEntry>> codec, Store ofKey) {
      this.codec = codec;
      this.ofKey = ofKey;
    }

    @Override
    public StoredTree.Node<HistoryEntry> get(long id) {
      return requireNonNull(ofKey.at(id).get(codec));
    }

    @Override
    public void set(long id, StoredTree.@Nullable Node<HistoryEntry> node) {
      ofKey.at(id).set(node, codec);
    }
  }
}
