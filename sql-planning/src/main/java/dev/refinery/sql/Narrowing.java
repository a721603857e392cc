package dev.refinery.sql;

import dev.refinery.rows.RowShape;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Leaves out the fields that structs have gained since a table's columns were fixed. */
final class Narrowing extends RichMapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType from;
  private final RowType to;
  private transient Function<RowData, GenericRowData> converter;

  private Narrowing(RowType from, RowType to) {
    this.from = from;
    this.to = to;
  }

  static DataStream<RowData> attach(Feed.Rows rows, RowType visible) {
    // Not the stream's own type: once that has been asked for, the planner may not set it.
    RowType table = rows.table();
    RowType present =
        new RowType(
            visible.getFieldNames().stream()
                .map(table::getFieldIndex)
                .map(table.getFields()::get)
                .toList());
    RowType narrow = FixedColumns.common(present, visible);
    return narrow.equals(present)
        ? rows.stream()
        : rows.stream().map(new Narrowing(present, narrow), InternalTypeInfo.of(narrow));
  }

  @Override
  public void open(OpenContext context) {
    converter = RowShape.converter(from, to);
  }

  @Override
  public RowData map(RowData row) {
    RowData narrow = converter.apply(row);
    narrow.setRowKind(row.getRowKind());
    return narrow;
  }
}
