package dev.refinery.rows;

import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** A {@link RowShape} as a step of a job. A row keeps its kind. */
public final class Reshape {
  private Reshape() {}

  public static DataStream<RowData> attach(DataStream<RowData> rows, RowType from, RowType to) {
    return rows.map(new Conversion(() -> keepingKind(from, to)), InternalTypeInfo.of(to));
  }

  public static Function<RowData, RowData> keepingKind(RowType from, RowType to) {
    Function<RowData, GenericRowData> converter = RowShape.converter(from, to);
    return row -> {
      RowData converted = converter.apply(row);
      converted.setRowKind(row.getRowKind());
      return converted;
    };
  }
}
