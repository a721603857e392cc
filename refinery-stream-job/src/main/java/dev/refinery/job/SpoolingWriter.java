package dev.refinery.job;

import dev.refinery.lake.write.TableWriter;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import java.io.File;
import java.util.List;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A writer that needs each partition's changes in order, with its truncates in their place. A
 * backlog is read in no order, so its records wait in a spool until the first barrier.
 */
abstract class SpoolingWriter extends TableWriter {
  private static final long serialVersionUID = 1L;
  private static final int SPOOL_BUFFER_BYTES = 16 << 20;

  /** The kind of a truncate, stored or not. Every subtask gets it. */
  static final RowKind TRUNCATE = RowKind.DELETE;

  private final boolean hasBacklog;
  private transient @Nullable EventSpool spool;
  private transient boolean truncated;

  SpoolingWriter(boolean hasBacklog, boolean follow) {
    super(follow);
    this.hasBacklog = hasBacklog;
  }

  /** Null for a change that need not wait for those before it. */
  abstract KeyVersions.@Nullable Position positionOf(Change change);

  /** All the changes before it have been applied. */
  abstract void addTruncate(Packed truncate) throws Exception;

  /** Brings every key up to date, before a barrier that follows a truncate. */
  abstract void sweep() throws Exception;

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    if (hasBacklog && !context.isRestored()) {
      File scratch =
          getContainingTask().getEnvironment().getIOManager().createChannel().getPathFile();
      spool = new EventSpool(scratch.toPath(), SPOOL_BUFFER_BYTES);
    }
  }

  @Override
  public final void processElement(StreamRecord<ChangeBatch> element) throws Exception {
    element.getValue().forEach(this::take);
  }

  private void take(Change change) throws Exception {
    KeyVersions.Position position = spool == null ? null : positionOf(change);
    if (spool != null && position != null) {
      spool.add(position, change);
    } else if (change.kind() == TRUNCATE) {
      drain();
      addTruncate(change.row());
      truncated = true;
    } else {
      gather(change);
    }
  }

  @Override
  protected final void checkCommit() throws Exception {
    if (spool != null) {
      try (EventSpool backlog = spool) {
        spool = null;
        backlog.replay(this::take);
      }
      drain();
    }
    if (truncated) {
      truncated = false;
      sweep();
    }
  }

  /** Every subtask gets each truncate, and one of them writes it. */
  final boolean writesTruncates() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
  }

  /** Calls {@link #apply} with no changes for each key that has this state. */
  final void applyToAllKeys(ValueStateDescriptor<?> state) throws Exception {
    this.<Packed>getKeyedStateBackend()
        .applyToAllKeys(
            VoidNamespace.INSTANCE,
            VoidNamespaceSerializer.INSTANCE,
            state,
            (key, unused) -> apply(List.of(), false));
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(spool, super::close);
  }
}
