package dev.refinery.runtime.flow;

import org.apache.flink.table.data.RowData;

/** A step that takes each row on the subtask where it arises. */
public abstract class RowStep extends Step {
  private static final long serialVersionUID = 1L;

  /** Other steps get the same object. */
  protected abstract void accept(RowData row);
}
