package dev.refinery.runtime.follow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.ReadClaims;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.TableChanges;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.JavaSerialized;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** On each tick, emits the files that differ between the commit it is at and the newest one. */
final class FollowCommits extends AbstractStreamOperator<RoutedChange>
    implements OneInputStreamOperator<Boolean, RoutedChange> {
  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 100;

  /** A step through more rows may outlast snapshot retention, so it claims its snapshots first. */
  private static final long LONG_STEP_ROWS = 100_000;

  private final LakeAddress address;
  private final TableName upstreamLog;
  private final TableName ownLog;
  private final List<TableName> tables;

  /** By table, the fields that the job reads. */
  private final Map<TableName, Schema> used;

  private final Pace pace;

  private transient Lake lake;
  private transient CommitLog log;
  private transient Instant due;
  private transient LongMaximum progress;
  private transient ListState<WriterReport.Reached> state;
  private transient WriterReport.@Nullable Reached reached;

  /** The first step is spread over all subtasks, so no later one may start before a checkpoint. */
  private transient boolean loading;

  private transient long firstBarrierAfterLoad;
  private transient boolean caughtUp;

  FollowCommits(
      LakeAddress address,
      TableName upstreamLog,
      TableName ownLog,
      Map<TableName, Schema> used,
      Pace pace) {
    this.address = address;
    this.upstreamLog = upstreamLog;
    this.ownLog = ownLog;
    this.used = used;
    tables = List.copyOf(used.keySet());
    this.pace = pace;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    "reached", new JavaSerialized<>(WriterReport.Reached.class)));
    reached = Iterables.getFirst(state.get(), null);
    due = pace.due();
    lake = address.open();
    log = CommitLog.ensure(lake, upstreamLog);
    progress = new LongMaximum();
    getRuntimeContext().addAccumulator(CommitReader.REACHED, progress);
  }

  @Override
  public void processElement(StreamRecord<Boolean> tick) throws InterruptedException {
    if (!step()) {
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** The writers take their tables for whole at the first barrier. */
  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (reached == null) {
      step();
    }
  }

  /** Returns whether it has moved. A commit that pauses one of its tables is no cut of them all. */
  private boolean step() {
    Commit next =
        reached == null || (!loading && !Instant.now().isBefore(due))
            ? log.polled().orElseThrow()
            : null;
    Optional<TableName> paused = next == null ? Optional.empty() : next.pausedAmong(tables);
    if (reached == null && paused.isPresent()) {
      throw new PlanOutdated(PlanOutdated.Cause.INPUT_PAUSED, paused.get());
    }
    boolean moves = false;
    if (next != null
        && paused.isEmpty()
        && (reached == null || requireNonNull(reached.upstreamCommit()) != next.id())) {
      due = pace.after(Instant.now());
      loading = reached == null;
      reached = stepTo(next);
      reached.send(output);
      moves = true;
    }
    if (!caughtUp) {
      caughtUp = true;
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
    progress.add(requireNonNull(requireNonNull(reached).upstreamCommit()).longValue());
    return moves;
  }

  private WriterReport.Reached stepTo(Commit next) {
    Map<String, Long> snapshots = new TreeMap<>(reached == null ? Map.of() : reached.inputs());
    List<RoutedChange> changes = new ArrayList<>();
    Set<Long> read = new TreeSet<>();
    for (TableName name : tables) {
      Long at = snapshots.get(name.toString());
      if (!next.has(name)) {
        throw new PlanOutdated(PlanOutdated.Cause.INPUT_MISSING, name, next.id());
      } else if (at == null || at != next.snapshot(name)) {
        Table table = lake.load(name);
        Supplier<PlanOutdated> expired =
            () -> new PlanOutdated(PlanOutdated.Cause.INPUT_EXPIRED, name);
        TableSnapshot after = TableSnapshot.inCommit(name, table, next).orElseThrow(expired);
        requireFields(after);
        TableChanges.Steps steps =
            at == null
                ? new TableChanges.Steps(List.of(after.changesSince(null)), List.of())
                : TableChanges.between(
                    TableSnapshot.at(name, table, at).orElseThrow(expired), after);
        for (FileChange file : Iterables.concat(steps.files())) {
          // Later steps keep a table on one subtask, so that a row's delete follows its insert.
          changes.add(
              new RoutedChange(name, loading ? changes.size() : tables.indexOf(name), file));
        }
        read.addAll(steps.snapshots());
        snapshots.put(name.toString(), requireNonNull(after.snapshot()).snapshotId());
      }
    }
    if (changes.stream().mapToLong(routed -> routed.change().file().recordCount()).sum()
        > LONG_STEP_ROWS) {
      read.addAll(snapshots.values());
      ReadClaims.announce(lake, ownLog, next.id(), read);
    }
    changes.forEach(change -> output.collect(new StreamRecord<>(change)));
    return new WriterReport.Reached(next.offsets(), next.id(), snapshots);
  }

  /**
   * Files are read by field id, so a column that was replaced by a wider one would read as null.
   */
  private void requireFields(TableSnapshot table) {
    for (Types.NestedField field :
        TypeUtil.indexById(requireNonNull(used.get(table.name())).asStruct()).values()) {
      Type now = table.table().schema().findType(field.fieldId());
      if (now == null || (now.isPrimitiveType() && !now.equals(field.type()))) {
        throw new PlanOutdated(PlanOutdated.Cause.INPUT_COLUMN_CHANGED, field.name(), table.name());
      }
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    state.update(reached == null ? List.of() : List.of(reached));
    if (loading && firstBarrierAfterLoad == 0) {
      firstBarrierAfterLoad = context.getCheckpointId();
    }
  }

  /** Only a completed checkpoint shows that its barrier was aligned everywhere. */
  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (firstBarrierAfterLoad > 0 && checkpoint >= firstBarrierAfterLoad) {
      loading = false;
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeAll(lake);
  }
}
