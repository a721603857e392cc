package dev.refinery.runtime.write;

import dev.refinery.lake.write.AppendedFiles;
import dev.refinery.lake.write.StoredFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.RowStep;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Writes a table whose rows never change, and passes them on. */
public final class AppendWriter extends RowStep {
  private static final long serialVersionUID = 1L;

  /** The kind of a row that has been read back from the table, which may have kept it. */
  public static final RowKind STORED = RowKind.UPDATE_AFTER;

  private final TargetTable target;
  private transient AppendedFiles files;

  private AppendWriter(TargetTable target) {
    this.target = target;
  }

  public static Flow attach(Flow rows, TargetTable target) {
    return rows.through(new AppendWriter(target), target.name() + "/write", target.columns());
  }

  @Override
  protected void open() {
    files = new AppendedFiles(target);
  }

  private @Nullable StoredFiles kept() {
    return context.isOpening() ? target.stored() : null;
  }

  @Override
  protected void accept(RowData row) {
    boolean stored = row.getRowKind() == STORED;
    if (stored) {
      row.setRowKind(RowKind.INSERT);
    }
    if (!stored || kept() == null) {
      files.append(row);
    }
    context.emit(row);
  }

  @Override
  protected void barrier(Barrier barrier) {
    StoredFiles kept = kept();
    if (kept != null && barrier.isWhole() && context.isFirstSubtask()) {
      context.report(kept.keptWhole(target.name(), barrier.checkpoint()));
    }
    files.report(barrier.checkpoint(), context::report);
  }

  @Override
  protected void close() throws Exception {
    IOUtils.closeAll(files);
  }
}
