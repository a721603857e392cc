package dev.refinery.runtime.write;

import com.google.common.collect.Streams;
import dev.refinery.lake.write.Compactor;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.Reconciler;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.rows.Packer;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.operator.FirstStart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * An operator that keeps a table, and an index into it, by key. Its output is the changelog.
 *
 * <p>The job's readers send the highest watermark once they have caught up with their input.
 */
public abstract class TableWriter extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<ChangeBatch, RowData> {
  private static final long serialVersionUID = 1L;
  private static final long QUIET_MILLIS = 200;

  private record Opened(
      IndexedFiles files, Compactor compactor, ListState<IndexedFiles.Saved> state) {}

  private final boolean follow;

  private transient List<Opened> tables;
  private transient ChangeBuffer buffer;
  private transient SeenKeys seen;
  private transient Compactor.Stage stage;
  private transient Future<?> quietChecks;
  private transient boolean quiet;
  private transient boolean restored;

  /** Unless it is to {@code follow}, the job ends once it has caught up. */
  protected TableWriter(boolean follow) {
    this.follow = follow;
  }

  /** Puts this writer into a job, behind the packer that sends it the changes of its keys. */
  protected final SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> changes, Packer packer, TargetTable table) {
    return ChangeBatch.byKey(changes, packer, table.name().toString())
        .transform("Write " + table.name(), InternalTypeInfo.of(table.columns()), this)
        .uid(table.name() + "/write");
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    restored = !FirstStart.of(context);
    seen = new SeenKeys(!restored);
  }

  @Override
  public void open() throws Exception {
    super.open();
    tables = new ArrayList<>();
    buffer = new ChangeBuffer();
    stage = Compactor.Stage.CATCHING_UP;
    quietChecks =
        getProcessingTimeService()
            .scheduleWithFixedDelay(time -> drainIfQuiet(), QUIET_MILLIS, QUIET_MILLIS);
  }

  /** Whether it has state from a checkpoint. */
  protected final boolean isRestored() {
    return restored;
  }

  /** Starts to write a table. */
  protected final IndexedFiles open(TargetTable target) throws Exception {
    ListState<IndexedFiles.Saved> state =
        getOperatorStateBackend()
            .getListState(
                new ListStateDescriptor<>(
                    "files of " + target.name(), new JavaSerialized<>(IndexedFiles.Saved.class)));
    StoredFiles stored = target.stored();
    IndexedFiles files =
        restored || stored == null
            ? new IndexedFiles(
                target, Streams.stream(state.get()).findFirst().orElse(IndexedFiles.Saved.NOTHING))
            : new IndexedFiles(target, reconciler(target, stored));
    tables.add(new Opened(files, new Compactor(target, files), state));
    return files;
  }

  private Reconciler reconciler(TargetTable target, StoredFiles stored) throws IOException {
    RowKey key = keyIn(target.columns());
    TaskInfo task = getRuntimeContext().getTaskInfo();
    return new Reconciler(
        target,
        stored,
        row -> key.leadsTo(task, row),
        getContainingTask().getEnvironment().getIOManager().createChannel().getPathFile().toPath());
  }

  /** The key by which rows of one of its tables come to a subtask. */
  protected abstract RowKey keyIn(RowType columns);

  /** Applies some changes of the current key, which has no state if it is {@code certainlyNew}. */
  protected abstract void apply(List<Change> changes, boolean certainlyNew) throws IOException;

  /** All the input before a checkpoint's barrier has been applied. */
  protected void settle(long checkpoint) throws Exception {}

  /** The key is set when changes leave the buffer. */
  @Override
  public final boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void processElement(StreamRecord<ChangeBatch> element) throws Exception {
    buffer.add(element.getValue());
    gathered();
  }

  /** For a writer that looks at each change of a batch first. */
  protected final void gather(Change change) throws Exception {
    buffer.add(change);
    gathered();
  }

  private void gathered() throws Exception {
    quiet = false;
    if (buffer.isFull()) {
      drain();
    }
  }

  /** Up to the first barrier. A small dimension then reaches its join ahead of most facts. */
  private void drainIfQuiet() throws Exception {
    if (quiet) {
      drain();
    }
    quiet = true;
  }

  /** Applies the changes that have been gathered. */
  protected final void drain() throws Exception {
    buffer.drain(
        (key, changes) -> {
          setCurrentKey(key);
          apply(changes, seen.addNew(key));
        });
  }

  @Override
  public final void processWatermark(Watermark mark) throws Exception {
    if (mark.equals(Watermark.MAX_WATERMARK)) {
      stage = follow ? Compactor.Stage.FOLLOWING : Compactor.Stage.ENDING;
    }
    super.processWatermark(mark);
  }

  @Override
  public final void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    quietChecks.cancel(false);
    drain();
    settle(checkpoint);
    for (Opened table : tables) {
      table.files.endReconciling(checkpoint).ifPresent(kept -> kept.send(output));
      WriterReport.Written changes = table.files.finish(checkpoint);
      if (!changes.added().isEmpty()) {
        changes.send(output);
        table.compactor.filesChanged();
      }
      table.compactor.step(checkpoint, stage, report -> report.send(output));
    }
  }

  @Override
  public final void snapshotState(StateSnapshotContext context) throws Exception {
    for (Opened table : tables) {
      table.state.update(List.of(table.files.save()));
    }
  }

  /**
   * Emits one key's change. A pair is marked as an update, which readers may find they can skip.
   */
  protected final void emit(@Nullable RowData before, @Nullable RowData after) {
    if (before != null) {
      before.setRowKind(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
      output.collect(new StreamRecord<>(before));
    }
    if (after != null) {
      after.setRowKind(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER);
      output.collect(new StreamRecord<>(after));
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (tables != null) {
      IOUtils.closeAll(tables.stream().flatMap(t -> Stream.of(t.compactor, t.files)).toList());
    }
  }
}
