package dev.refinery.rows;

import java.io.IOException;
import java.util.List;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Packs a changelog into a {@link ChangeBatch} at a time for each key group. */
public final class Packer extends AbstractStreamOperator<ChangeBatch>
    implements OneInputStreamOperator<RowData, ChangeBatch> {
  private static final long serialVersionUID = 1L;
  private static final int BATCH_BYTES = 16 << 10;
  private static final int FIRST_BYTES = 256;

  /** A small input should not have to wait for a barrier. */
  private static final long WAIT_MILLIS_MAX = 200;

  private static final class Filling {
    final Packed firstKey;
    final DataOutputSerializer bytes;
    int changes;

    Filling(Packed firstKey, int capacity) {
      this.firstKey = firstKey;
      bytes = new DataOutputSerializer(capacity);
    }
  }

  private final RowFormat format;
  private final Routing routing;
  private final @Nullable RowKind toAll;

  private transient @Nullable Filling[] batches;
  private transient List<Packed> keyOfEachGroup;
  private transient int capacity;
  private transient boolean flushIsDue;

  public Packer(RowType columns, RowKey key) {
    this(columns, key, null);
  }

  public Packer(RowType columns, Routing routing) {
    this(columns, routing, null);
  }

  /** A row of the kind {@code toAll} goes to every subtask, in its place among the other rows. */
  public Packer(RowType columns, RowKey key, @Nullable RowKind toAll) {
    this(columns, new Routing.ByKey(key), toAll);
  }

  private Packer(RowType columns, Routing routing, @Nullable RowKind toAll) {
    format = new RowFormat(columns);
    this.routing = routing;
    this.toAll = toAll;
  }

  @Override
  public void open() throws Exception {
    super.open();
    batches = new Filling[getExecutionConfig().getMaxParallelism()];
    keyOfEachGroup = Routing.keyOfEachGroup(batches.length);
    capacity = FIRST_BYTES;
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    RowData row = element.getValue();
    Packed packed = format.pack(row);
    RowKind kind = row.getRowKind();
    if (kind == toAll || routing instanceof Routing.Broadcast) {
      for (Packed key : keyOfEachGroup) {
        add(new Change(key, packed, kind));
      }
    } else if (routing instanceof Routing.ByKey by) {
      add(new Change(by.key().getKey(row), packed, kind));
    } else {
      int hash = routing instanceof Routing.Spread ? format.identity(packed).hashCode() : 0;
      add(new Change(keyOfEachGroup.get(Math.floorMod(hash, batches.length)), packed, kind));
    }
  }

  private void add(Change change) throws IOException {
    int group = KeyGroupRangeAssignment.assignToKeyGroup(change.key(), batches.length);
    Filling batch = batches[group];
    if (batch == null) {
      batch = new Filling(change.key(), capacity);
      batches[group] = batch;
      flushSoon();
    }
    change.write(batch.bytes);
    if (++batch.changes == ChangeBatch.CHANGES_MAX || batch.bytes.length() >= BATCH_BYTES) {
      capacity = BATCH_BYTES + BATCH_BYTES / 8;
      send(group);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task when a timer throws.
  private void flushSoon() {
    if (!flushIsDue) {
      flushIsDue = true;
      long now = getProcessingTimeService().getCurrentProcessingTime();
      getProcessingTimeService()
          .registerTimer(
              now + WAIT_MILLIS_MAX,
              time -> {
                flushIsDue = false;
                flush();
              });
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    flush();
  }

  private void flush() {
    for (int group = 0; group < batches.length; group++) {
      send(group);
    }
    capacity = FIRST_BYTES;
  }

  private void send(int group) {
    Filling batch = batches[group];
    if (batch != null) {
      batches[group] = null;
      output.collect(
          new StreamRecord<>(new ChangeBatch(batch.firstKey, batch.bytes.getCopyOfBuffer())));
    }
  }
}
