package dev.refinery.batch.verify;

import dev.refinery.lake.OffsetSet;
import dev.refinery.model.PositionColumns;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/** Collects, in a batch job, the positions of the rows that pass a point. */
final class Tally extends RichFlatMapFunction<RowData, Void> {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final int partition;
  private final int offset;
  private final OffsetSet seen = new OffsetSet();

  private Tally(String name, RowType columns) {
    this.name = name;
    partition = columns.getFieldIndex(PositionColumns.PARTITION);
    offset = columns.getFieldIndex(PositionColumns.OFFSET);
  }

  static void attach(String name, DataStream<RowData> rows, RowType columns) {
    rows.flatMap(new Tally(name, columns), BasicTypeInfo.VOID_TYPE_INFO)
        .sinkTo(new DiscardingSink<>());
  }

  static Optional<OffsetSet> result(String name, Map<String, Object> accumulators) {
    return Optional.ofNullable((OffsetSet) accumulators.get(name));
  }

  @Override
  public void flatMap(RowData row, Collector<Void> out) {
    seen.add(row.getInt(partition), row.getLong(offset));
  }

  /** Only now, since another thread sends accumulators with every heartbeat. */
  @Override
  public void close() {
    Union union = new Union();
    union.add(seen);
    getRuntimeContext().addAccumulator(name, union);
  }

  private static final class Union implements SimpleAccumulator<OffsetSet> {
    private static final long serialVersionUID = 1L;
    private OffsetSet all = new OffsetSet();

    @Override
    public void add(OffsetSet more) {
      all.addAll(more);
    }

    @Override
    public OffsetSet getLocalValue() {
      return all;
    }

    @Override
    public void resetLocal() {
      all = new OffsetSet();
    }

    @Override
    public void merge(Accumulator<OffsetSet, OffsetSet> other) {
      add(other.getLocalValue());
    }

    @Override
    public Union clone() {
      Union copy = new Union();
      copy.add(all);
      return copy;
    }
  }
}
