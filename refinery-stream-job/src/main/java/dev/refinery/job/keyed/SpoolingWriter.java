package dev.refinery.job.keyed;

import com.google.common.primitives.Longs;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.state.Spool;
import dev.refinery.runtime.state.Store;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A writer that needs each partition's changes in order, with its truncates in their place. A
 * bootstrap is read in no order, so its records wait in a spool until the job is whole.
 */
public abstract class SpoolingWriter<E> extends CompanionWriter {
  private static final long serialVersionUID = 1L;

  /** The kind of a truncate, stored or not. Every subtask gets it. */
  public static final RowKind TRUNCATE = RowKind.DELETE;

  /** The kind of an event from a source's own tables. It need not wait for those before it. */
  static final RowKind STORED = RowKind.UPDATE_AFTER;

  final RowFormat eventFormat;

  private final SourcePlan source;
  private final RowType eventColumns;
  private final boolean hasBootstrap;

  private transient @Nullable Spool spool;
  private transient long spooled;

  /** Tells what it spools from what earlier starts have. */
  private transient long start;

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

  protected final Flow attach(Flow events) {
    return attach(events.as(eventColumns), new Routing.ByKey(source.key(), TRUNCATE));
  }

  @Override
  protected void open() throws Exception {
    super.open();
    spool = hasBootstrap && context.isOpening() ? new Spool(context.store().part(OWN_PARTS)) : null;
    if (spool != null) {
      Store starts = context.store().part(OWN_PARTS + 1);
      byte[] last = starts.get();
      start = last == null ? 0 : Longs.fromByteArray(last) + 1;
      starts.set(Longs.toByteArray(start));
    }
  }

  @Override
  protected final void accept(int input, ChangeBatch batch) throws Exception {
    batch.forEach(this::take);
  }

  private void take(Change change) throws Exception {
    if (spool != null && change.kind() != STORED) {
      RowData event = eventFormat.unpack(change.row());
      Position at = Position.of(event, source.dataColumns().getFieldCount());
      // One record may give a delete and a row, and stored events may have no offset.
      long number = ++spooled;
      spool.add(
          place -> place.at(at.partition() + 1L).at(at.offset() + 1).at(start).at(number), change);
    } else if (change.kind() == TRUNCATE) {
      drain();
      addTruncate(change.row());
      truncated = true;
    } else {
      gather(change);
    }
  }

  @Override
  protected final void settle(Barrier barrier) throws Exception {
    Spool bootstrap = spool;
    if (bootstrap != null && barrier.isWhole()) {
      spool = null;
      bootstrap.replay(this::take);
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
  protected final Store truncateStore() {
    return context.store().part(OWN_PARTS + 2);
  }

  /** Is left to a subclass. */
  protected final Store spareStore() {
    return context.store().part(OWN_PARTS + 3);
  }

  /** Every subtask gets each truncate, and one of them writes it. */
  protected final boolean writesTruncates() {
    return context.isFirstSubtask();
  }
}
