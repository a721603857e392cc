package dev.refinery.lake.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** An operator that keeps a table, and an index into it, by key. Its output is the changelog. */
public abstract class TableWriter extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  /** A subtask gathers about this much in memory before it applies changes ahead of a barrier. */
  protected static final long BUFFER_BYTES_MAX = 64L << 20;

  protected static final int BUFFER_ENTRY_OVERHEAD_BYTES = 300;

  private final List<IndexedFiles> tables = new ArrayList<>();

  /** Starts to write a table. */
  protected final IndexedFiles open(Target target, IndexedFiles.Relocation relocation)
      throws Exception {
    IndexedFiles files = new IndexedFiles(target, getOperatorStateBackend(), relocation);
    tables.add(files);
    return files;
  }

  /** Applies whatever is still buffered; all the input of a commit has arrived. */
  protected abstract void settle() throws IOException;

  @Override
  public final void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    settle();
    for (IndexedFiles files : tables) {
      files.report(checkpoint, output);
    }
  }

  @Override
  public final void snapshotState(StateSnapshotContext context) throws Exception {
    for (IndexedFiles files : tables) {
      files.snapshot();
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
    IOUtils.closeAll(tables);
  }
}
