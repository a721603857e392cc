package dev.refinery.runtime.flow;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;

/** What becomes of each row by itself, in a stream and in batch alike. */
public interface RowFunction extends Serializable {
  /** Where rows go. Most functions have only output 0. */
  interface Outputs {
    void emit(int output, RowData row);

    default void emit(RowData row) {
      emit(0, row);
    }
  }

  /** Before the first row. */
  default void open() {}

  void apply(RowData row, Outputs out);
}
