package dev.refinery.lake.read;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.Report;
import dev.refinery.lake.rows.JavaSerialized;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** On each tick, emits the files that differ between the commit it is at and the newest one. */
final class FollowCommits extends AbstractStreamOperator<FileChange>
    implements OneInputStreamOperator<Boolean, FileChange> {
  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 100;

  private final LakeAddress address;
  private final TableName logName;
  private final List<TableName> tables;

  private transient Lake lake;
  private transient CommitLog log;
  private transient LongMaximum progress;
  private transient ListState<Commit> state;
  private transient @Nullable Commit reached;

  FollowCommits(LakeAddress address, TableName logName, List<TableName> tables) {
    this.address = address;
    this.logName = logName;
    this.tables = tables;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("reached", new JavaSerialized<>(Commit.class)));
    reached = Iterables.getFirst(state.get(), null);
    lake = address.open();
    log = CommitLog.ensure(lake, logName);
    progress = new LongMaximum();
    getRuntimeContext().addAccumulator(CommitReader.REACHED, progress);
  }

  @Override
  public void processElement(StreamRecord<Boolean> tick) throws InterruptedException {
    Commit next = log.last().orElseThrow();
    Map<String, Long> snapshots = new TreeMap<>();
    boolean moved = reached == null;
    for (TableName name : tables) {
      if (!next.has(name)) {
        throw new PlanOutdated(name + " is not in commit " + next.id());
      }
      snapshots.put(name.toString(), next.snapshot(name));
      if (reached == null || reached.snapshot(name) != next.snapshot(name)) {
        Table table = lake.load(name);
        TableVersion before = reached == null ? null : version(name, table, reached);
        version(name, table, next)
            .changesSince(before)
            .forEach(change -> output.collect(new StreamRecord<>(change)));
        moved = true;
      }
    }
    progress.add(next.id());
    if (moved) {
      Report report = new Report.Reached(next.offsets(), next.id(), snapshots);
      output.collect(Report.TAG, new StreamRecord<>(report));
      reached = next;
    } else {
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static TableVersion version(TableName name, Table table, Commit commit) {
    return TableVersion.at(name, table, commit.snapshot(name))
        .orElseThrow(() -> new PlanOutdated("commit " + commit.id() + " of " + name + " expired"));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    state.update(reached == null ? List.of() : List.of(reached));
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeAll(lake);
  }
}
