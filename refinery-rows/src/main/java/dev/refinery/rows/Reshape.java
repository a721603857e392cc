package dev.refinery.rows;

import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** A {@link RowShape} as a step of a job. A row keeps its kind. */
public final class Reshape extends RichMapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType from;
  private final RowType to;
  private transient Function<RowData, GenericRowData> converter;

  private Reshape(RowType from, RowType to) {
    this.from = from;
    this.to = to;
  }

  public static DataStream<RowData> attach(DataStream<RowData> rows, RowType from, RowType to) {
    return rows.map(new Reshape(from, to), InternalTypeInfo.of(to));
  }

  @Override
  public void open(OpenContext context) {
    converter = RowShape.converter(from, to);
  }

  @Override
  public RowData map(RowData row) {
    RowData converted = converter.apply(row);
    converted.setRowKind(row.getRowKind());
    return converted;
  }
}
