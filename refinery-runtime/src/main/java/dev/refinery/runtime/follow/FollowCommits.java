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
import dev.refinery.runtime.flow.Load;
import dev.refinery.runtime.flow.Progress;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a log now and then, and emits the files that differ between the commit it is at and the
 * newest one.
 */
final class FollowCommits extends AbstractStreamOperator<CommitMessage>
    implements OneInputStreamOperator<Boolean, CommitMessage> {
  private static final long serialVersionUID = 1L;

  /** While it may take no step, it looks this often whether that is still so. */
  private static final long REST_MILLIS = 200;

  /** A step through more rows may outlast snapshot retention, so it claims its snapshots first. */
  private static final long LONG_STEP_ROWS = 100_000;

  /** In the first load, a barrier passes after about this many rows. */
  private static final long SLICE_ROWS = 5_000_000;

  /**
   * What a checkpoint keeps.
   *
   * @param epoch in which it took its last step
   * @param unsent how many files of the first load have yet to be emitted
   * @param load a digest of all its files
   */
  private record State(WriterReport.Reached reached, String epoch, int unsent, String load)
      implements Serializable {}

  private final LakeAddress address;
  private final TableName upstreamLog;
  private final TableName ownLog;
  private final List<TableName> tables;

  /** By table, the fields that the job reads. */
  private final Map<TableName, Schema> used;

  private final Pace pace;
  private final String epoch;
  private transient Lake lake;
  private transient CommitLog log;
  private transient Instant due;
  private transient LongMaximum progress;
  private transient LongCounter loaded;
  private transient ListState<State> state;
  private transient WriterReport.@Nullable Reached reached;

  /** Whether it has taken a step in this epoch, without which the epoch has no first commit. */
  private transient boolean begun;

  private transient Deque<CommitMessage.File> unsent;
  private transient String load;

  /** The first load is spread over all subtasks, so no later step may start before a checkpoint. */
  private transient boolean loading;

  private transient long firstBarrierAfterLoad;
  private transient boolean caughtUp;

  FollowCommits(
      LakeAddress address,
      TableName upstreamLog,
      TableName ownLog,
      Map<TableName, Schema> used,
      Pace pace,
      String epoch) {
    this.address = address;
    this.upstreamLog = upstreamLog;
    this.ownLog = ownLog;
    this.used = used;
    tables = List.copyOf(used.keySet());
    this.pace = pace;
    this.epoch = epoch;
  }

  int routeOf(TableName table) {
    return tables.indexOf(table);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("reached", new JavaSerialized<>(State.class)));
    due = pace.due();
    lake = address.open();
    log = CommitLog.ensure(lake, upstreamLog);
    progress = new LongMaximum();
    getRuntimeContext().addAccumulator(CommitReader.REACHED, progress);
    loaded = getRuntimeContext().getLongCounter(Load.DONE);
    unsent = new ArrayDeque<>();
    load = "";
    for (State restored : state.get()) {
      reached = restored.reached;
      begun = restored.epoch.equals(epoch);
      if (restored.unsent > 0) {
        beginLoad(restored.reached);
        if (!load.equals(restored.load)) {
          throw new PlanOutdated(PlanOutdated.Cause.LOAD_REWRITTEN);
        }
        while (unsent.size() > restored.unsent) {
          loaded.add(unsent.remove().change().file().recordCount());
        }
      }
    }
  }

  /** It gets one tick. */
  @Override
  public void processElement(StreamRecord<Boolean> tick) {
    stepAndWait();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task when a timer throws.
  private void stepAndWait() {
    step();
    ProcessingTimeService timers = getProcessingTimeService();
    long rest =
        loading
            ? REST_MILLIS
            : Instant.now().isBefore(due) ? Duration.between(Instant.now(), due).toMillis() + 1 : 0;
    (rest > 0 ? CompletableFuture.completedFuture(null) : log.nextPoll())
        .thenRun(
            () ->
                timers.registerTimer(
                    timers.getCurrentProcessingTime() + rest, time -> stepAndWait()));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    if (!caughtUp) {
      step();
      sendSlice();
    }
  }

  /** A commit that pauses one of its tables is no cut of them all. */
  private void step() {
    Commit next =
        !begun || (!loading && !Instant.now().isBefore(due)) ? log.polled().orElseThrow() : null;
    Optional<TableName> paused = next == null ? Optional.empty() : next.pausedAmong(tables);
    if (!begun && paused.isPresent()) {
      throw new PlanOutdated(PlanOutdated.Cause.INPUT_PAUSED, paused.get());
    }
    if (next != null && paused.isEmpty() && (!begun || commitReached() != next.id())) {
      due = pace.after(Instant.now());
      begun = true;
      stepTo(next);
    }
    if (!caughtUp && unsent.isEmpty()) {
      caughtUp = true;
      output.emitWatermark(Progress.CAUGHT_UP.watermark());
    }
    progress.add(commitReached());
  }

  private long commitReached() {
    return requireNonNull(requireNonNull(reached).upstreamCommit());
  }

  private void stepTo(Commit next) {
    Map<String, Long> snapshots = new TreeMap<>();
    for (TableName name : tables) {
      if (!next.has(name)) {
        throw new PlanOutdated(PlanOutdated.Cause.INPUT_MISSING, name, next.id());
      }
      snapshots.put(name.toString(), next.snapshot(name));
    }
    WriterReport.Reached before = reached;
    reached = new WriterReport.Reached(next.offsets(), next.id(), snapshots);
    if (before == null) {
      beginLoad(reached);
      sendSlice();
    } else {
      // A table stays on one subtask, so that a row's delete follows its insert.
      changes(before.inputs(), reached, (table, number) -> routeOf(table)).forEach(this::send);
    }
    send(new CommitMessage.Step(reached));
  }

  private void beginLoad(WriterReport.Reached at) {
    loading = true;
    unsent.addAll(changes(Map.of(), at, (table, number) -> number));
    load =
        TableSnapshot.digest(
            unsent.stream().map(file -> requireNonNull(file.change().after())).toList());
    getRuntimeContext().getLongCounter(Load.ROWS).add(rowsIn(unsent));
  }

  private void sendSlice() {
    for (long rows = 0; rows < SLICE_ROWS && !unsent.isEmpty(); ) {
      long inFile = unsent.element().change().file().recordCount();
      rows += inFile;
      loaded.add(inFile);
      send(unsent.remove());
    }
  }

  private void send(CommitMessage message) {
    output.collect(new StreamRecord<>(message));
  }

  private List<CommitMessage.File> changes(
      Map<String, Long> from, WriterReport.Reached to, ToIntBiFunction<TableName, Integer> route) {
    long commit = requireNonNull(to.upstreamCommit());
    List<CommitMessage.File> changes = new ArrayList<>();
    Set<Long> read = new TreeSet<>(to.inputs().values());
    for (TableName name : tables) {
      Long at = from.get(name.toString());
      Long next = requireNonNull(to.inputs().get(name.toString()));
      if (!next.equals(at)) {
        Table table = lake.load(name);
        Supplier<PlanOutdated> expired =
            () -> new PlanOutdated(PlanOutdated.Cause.INPUT_EXPIRED, name);
        TableSnapshot after =
            TableSnapshot.inCommit(name, table, next, commit).orElseThrow(expired);
        requireFields(after);
        TableChanges.Steps steps =
            at == null
                ? new TableChanges.Steps(List.of(after.changesSince(null)), List.of())
                : TableChanges.between(
                    TableSnapshot.at(name, table, at).orElseThrow(expired), after);
        for (FileChange file : Iterables.concat(steps.files())) {
          changes.add(new CommitMessage.File(name, route.applyAsInt(name, changes.size()), file));
        }
        read.addAll(steps.snapshots());
      }
    }
    if (rowsIn(changes) > LONG_STEP_ROWS) {
      ReadClaims.announce(lake, ownLog, commit, read);
    }
    return changes;
  }

  private static long rowsIn(Collection<CommitMessage.File> files) {
    return files.stream().mapToLong(file -> file.change().file().recordCount()).sum();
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
    state.update(List.of(new State(requireNonNull(reached), epoch, unsent.size(), load)));
    if (loading && caughtUp && firstBarrierAfterLoad == 0) {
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
