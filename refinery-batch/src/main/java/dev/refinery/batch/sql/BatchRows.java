package dev.refinery.batch.sql;

import dev.refinery.runtime.flow.RowFunction;
import dev.refinery.runtime.sql.Projection;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.session.Feed;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Runs a {@link RowFunction} in a batch job. */
public final class BatchRows extends ProcessFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowFunction function;
  private final List<OutputTag<RowData>> outputs;

  private BatchRows(RowFunction function, List<RowType> columns) {
    this.function = function;
    outputs =
        IntStream.range(0, columns.size())
            .mapToObj(i -> new OutputTag<>("output " + i, InternalTypeInfo.of(columns.get(i))))
            .toList();
  }

  /** The rows of each of the function's outputs. */
  static List<DataStream<RowData>> apply(
      DataStream<RowData> rows, RowFunction function, List<RowType> columns) {
    BatchRows step = new BatchRows(function, columns);
    SingleOutputStreamOperator<RowData> first =
        rows.process(step, InternalTypeInfo.of(columns.get(0)));
    return Stream.<DataStream<RowData>>concat(
            Stream.of(first), step.outputs.stream().skip(1).map(first::getSideOutput))
        .toList();
  }

  /** A new stream with some of a table's columns. */
  public static Feed.Rows project(DataStream<RowData> table, List<String> columns) {
    RowType all = Fields.of(table.getType());
    return new Feed.Rows(
        apply(table, new Projection(all, columns), List.of(Fields.only(columns, all))).get(0), all);
  }

  @Override
  public void open(OpenContext context) {
    function.open();
  }

  @Override
  public void processElement(RowData row, Context context, Collector<RowData> first) {
    function.apply(
        row,
        (output, result) -> {
          if (output == 0) {
            first.collect(result);
          } else {
            context.output(outputs.get(output), result);
          }
        });
  }
}
