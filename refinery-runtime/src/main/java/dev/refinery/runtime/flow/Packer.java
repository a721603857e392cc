package dev.refinery.runtime.flow;

import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Packs a changelog into a {@link Parcel} at a time for each subtask of a keyed step. */
final class Packer extends RowStep {
  private static final long serialVersionUID = 1L;
  private static final int BATCH_BYTES = 16 << 10;
  private static final int FIRST_BYTES = 256;

  private final RowFormat format;
  private final Routing routing;
  private final Parcel.Address to;
  private transient @Nullable DataOutputSerializer[] batches;
  private transient int[] changes;
  private transient int capacity;

  Packer(RowType columns, Routing routing, Parcel.Address to) {
    format = new RowFormat(columns);
    this.routing = routing;
    this.to = to;
  }

  @Override
  protected void open() {
    batches = new DataOutputSerializer[context.task().getNumberOfParallelSubtasks()];
    changes = new int[batches.length];
    capacity = FIRST_BYTES;
  }

  @Override
  protected void accept(RowData row) {
    Packed packed = format.pack(row);
    RowKind kind = row.getRowKind();
    if (routing instanceof Routing.ByKey by && kind != by.toAll()) {
      Packed key = by.key().getKey(row);
      add(RowKey.subtaskOf(key, batches.length), new Change(key, packed, kind));
      return;
    }
    Change change = new Change(Routing.NO_KEY, packed, kind);
    if (routing instanceof Routing.Single) {
      add(0, change);
    } else if (routing instanceof Routing.Spread) {
      add(Math.floorMod(format.identity(packed).hashCode(), batches.length), change);
    } else {
      for (int subtask = 0; subtask < batches.length; subtask++) {
        add(subtask, change);
      }
    }
  }

  private void add(int subtask, Change change) {
    DataOutputSerializer batch = batches[subtask];
    if (batch == null) {
      batch = new DataOutputSerializer(capacity);
      batches[subtask] = batch;
    }
    try {
      change.write(batch);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (++changes[subtask] == ChangeBatch.CHANGES_MAX || batch.length() >= BATCH_BYTES) {
      capacity = BATCH_BYTES + BATCH_BYTES / 8;
      send(subtask);
    }
  }

  /** A small input should not have to wait for a barrier. */
  @Override
  protected void tick() {
    for (int subtask = 0; subtask < batches.length; subtask++) {
      send(subtask);
    }
    capacity = FIRST_BYTES;
  }

  @Override
  protected void barrier(Barrier barrier) {
    tick();
  }

  private void send(int subtask) {
    DataOutputSerializer batch = batches[subtask];
    if (batch != null) {
      batches[subtask] = null;
      changes[subtask] = 0;
      context.send(new Parcel(to, subtask, new ChangeBatch(batch.getCopyOfBuffer())));
    }
  }
}
