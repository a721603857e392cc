package dev.refinery.runtime.integrity;

import dev.refinery.runtime.flow.RowFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** The functions around the join that tells which of a table's rows have their parent. */
public final class Holding {
  static final RowType KEY = RowType.of(VarCharType.STRING_TYPE);

  /** The output of {@link #release} for the rows that wait for their parent. */
  static final int HELD = 1;

  private Holding() {}

  /** These columns and one of text, all named by position: f0, f1 and so on. */
  public static RowType withText(RowType columns) {
    return RowType.of(
        Stream.concat(columns.getChildren().stream(), KEY.getChildren().stream())
            .toArray(LogicalType[]::new));
  }

  /** Each row, followed by the key that it refers to. */
  static RowFunction withKey(KeyText key) {
    return (row, out) ->
        out.emit(new JoinedRowData(row.getRowKind(), row, GenericRowData.of(key.of(row))));
  }

  static RowFunction onlyKey(KeyText key) {
    return (row, out) -> out.emit(GenericRowData.ofKind(row.getRowKind(), key.of(row)));
  }

  /** What the join would give for a parent that has no rows. */
  static RowFunction withNoParent() {
    return (row, out) -> out.emit(new JoinedRowData(row.getRowKind(), row, new GenericRowData(1)));
  }

  /**
   * Of the join's rows, those that have their parent or refer to none. The rest are {@link #HELD}.
   */
  static RowFunction release(RowType columns) {
    int[] own = IntStream.range(0, columns.getFieldCount()).toArray();
    return (joined, out) ->
        out.emit(
            joined.isNullAt(own.length) || !joined.isNullAt(own.length + 1) ? 0 : HELD,
            ProjectedRowData.from(own).replaceRow(joined));
  }
}
