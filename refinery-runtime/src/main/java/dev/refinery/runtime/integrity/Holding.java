package dev.refinery.runtime.integrity;

import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.KeyColumns;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** The steps around the join that tells which of a table's rows have their parent. */
public final class Holding {
  private static final RowType KEY = RowType.of(VarCharType.STRING_TYPE);

  private final RowType columns;

  Holding(RowType columns) {
    this.columns = columns;
  }

  /** These columns and one of text, all named by position: f0, f1 and so on. */
  public static RowType withText(RowType columns) {
    return RowType.of(
        Stream.concat(columns.getChildren().stream(), KEY.getChildren().stream())
            .toArray(LogicalType[]::new));
  }

  /** Each row, followed by the key that it refers to. */
  DataStream<RowData> withKey(DataStream<RowData> rows, KeyColumns reference) {
    KeyText key = new KeyText(reference, columns);
    return rows.map(
        row -> new JoinedRowData(row.getRowKind(), row, GenericRowData.of(key.of(row))),
        InternalTypeInfo.of(withText(columns)));
  }

  static DataStream<RowData> keys(DataStream<RowData> parents, KeyText key) {
    return parents.map(
        row -> GenericRowData.ofKind(row.getRowKind(), key.of(row)), InternalTypeInfo.of(KEY));
  }

  /** What the join would give for a parent that has no rows. */
  static DataStream<RowData> withNoParent(DataStream<RowData> rows) {
    return rows.map(
        row -> new JoinedRowData(row.getRowKind(), row, new GenericRowData(1)),
        InternalTypeInfo.of(withText(Fields.of(rows.getType()))));
  }

  /**
   * Of the join's rows, those that have their parent or refer to none. The rest are {@link #held}.
   */
  SingleOutputStreamOperator<RowData> release(DataStream<RowData> joined) {
    return joined.process(
        new Release(IntStream.range(0, columns.getFieldCount()).toArray(), held()),
        InternalTypeInfo.of(columns));
  }

  OutputTag<RowData> held() {
    return new OutputTag<>("held", InternalTypeInfo.of(columns));
  }

  private static final class Release extends ProcessFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final int[] own;
    private final OutputTag<RowData> held;

    Release(int[] own, OutputTag<RowData> held) {
      this.own = own;
      this.held = held;
    }

    @Override
    public void processElement(RowData joined, Context context, Collector<RowData> out) {
      RowData row = ProjectedRowData.from(own).replaceRow(joined);
      if (joined.isNullAt(own.length) || !joined.isNullAt(own.length + 1)) {
        out.collect(row);
      } else {
        context.output(held, row);
      }
    }
  }
}
