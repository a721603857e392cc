package dev.refinery.job.keyed;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Packer;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import java.io.File;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A writer that needs each partition's changes in order, with its truncates in their place. A
 * bootstrap is read in no order, so its records wait in a spool until the first barrier.
 */
public abstract class SpoolingWriter<E> extends CompanionWriter {
  private static final long serialVersionUID = 1L;
  private static final int SPOOL_BUFFER_BYTES = 16 << 20;

  /** The kind of a truncate, stored or not. Every subtask gets it. */
  public static final RowKind TRUNCATE = RowKind.DELETE;

  /** The kind of an event from a source's own tables. It need not wait for those before it. */
  static final RowKind STORED = RowKind.UPDATE_AFTER;

  final RowFormat eventFormat;

  private final SourcePlan source;
  private final RowType eventColumns;
  private final boolean hasBootstrap;

  private transient @Nullable EventSpool spool;
  private transient boolean truncated;

  /** The events come as rows of the companion table. */
  protected SpoolingWriter(
      SourcePlan source,
      TargetTable table,
      TargetTable companion,
      boolean hasBootstrap,
      boolean follow) {
    super(table, companion, follow);
    this.hasBootstrap = hasBootstrap;
    this.source = source;
    eventColumns = companion.columns();
    eventFormat = new RowFormat(eventColumns);
  }

  /** Both its tables begin with the source's columns, though a history may rename some. */
  @Override
  protected final RowKey keyIn(RowType columns) {
    return source.key();
  }

  protected abstract E read(GenericRowData event);

  /** All the changes before it have been applied. */
  protected abstract void addTruncate(Packed truncate) throws Exception;

  /** Brings every key up to date, before a barrier that follows a truncate. */
  protected abstract void sweep() throws Exception;

  protected final SingleOutputStreamOperator<RowData> attach(DataStream<RowData> events) {
    return attach(events, new Packer(eventColumns, source.key(), TRUNCATE));
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    if (hasBootstrap && !isRestored()) {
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
    if (spool != null && change.kind() != STORED) {
      RowData event = eventFormat.unpack(change.row());
      spool.add(Position.of(event, source.dataColumns().getFieldCount()), change);
    } else if (change.kind() == TRUNCATE) {
      drain();
      addTruncate(change.row());
      truncated = true;
    } else {
      gather(change);
    }
  }

  @Override
  protected final void settle(long checkpoint) throws Exception {
    if (spool != null) {
      try (EventSpool bootstrap = spool) {
        spool = null;
        bootstrap.replay(this::take);
      }
      drain();
    }
    if (truncated) {
      truncated = false;
      sweep();
    }
  }

  protected final E unpack(Packed event) {
    return read(eventFormat.unpack(event));
  }

  /** Where a subtask keeps its truncates. */
  protected final <T> ListState<T> truncateState(TypeInformation<T> type) throws Exception {
    return getOperatorStateBackend().getListState(new ListStateDescriptor<>("truncates", type));
  }

  /** Every subtask gets each truncate, and one of them writes it. */
  protected final boolean writesTruncates() {
    return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
  }

  /** Calls {@link #apply} with no changes for each key that has this state. */
  protected final void applyToAllKeys(ValueStateDescriptor<?> state) throws Exception {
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
