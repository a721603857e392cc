package dev.refinery.lake.write;

import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** An operator that writes one table, and whose output is that table's changelog. */
public abstract class TableWriter<I> extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<I, RowData> {
  private static final long serialVersionUID = 1L;

  /** A subtask gathers about this much in memory before it applies changes ahead of a barrier. */
  protected static final long BUFFER_BYTES_MAX = 64L << 20;

  protected static final int BUFFER_ENTRY_OVERHEAD_BYTES = 300;

  protected final Target target;
  protected transient TableFiles files;
  protected transient RowDataSerializer serializer;

  protected TableWriter(Target target) {
    this.target = target;
  }

  @Override
  public void open() throws Exception {
    super.open();
    files = target.files();
    serializer = new RowDataSerializer(target.columns());
  }

  /** Applies whatever is still buffered; all the input of a commit has arrived. */
  protected void settle() throws Exception {}

  @Override
  public final void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    settle();
    files.report(output);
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
    IOUtils.closeAll(files);
  }
}
