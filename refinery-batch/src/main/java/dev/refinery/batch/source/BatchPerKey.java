package dev.refinery.batch.source;

import com.google.common.collect.Streams;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/** In batch, gathers all of a key's events, and hands them over with all truncates at once. */
public abstract class BatchPerKey<E>
    extends KeyedBroadcastProcessFunction<Packed, RowData, RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final MapStateDescriptor<Packed, Boolean> TRUNCATES =
      new MapStateDescriptor<>("truncates", Packed.TYPE, BasicTypeInfo.BOOLEAN_TYPE_INFO);

  private final RowFormat format;
  private transient ListState<Packed> ofKey;
  private transient List<E> truncates;

  protected BatchPerKey(RowType eventColumns) {
    format = new RowFormat(eventColumns);
  }

  protected abstract E read(GenericRowData event);

  /** The events are in no order. */
  protected abstract void finish(
      List<E> events, List<E> truncates, OnTimerContext context, Collector<RowData> out);

  protected final SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> all, FilterFunction<RowData> isTruncate, RowKey key, RowType result) {
    // In batch, Flink gives all of a broadcast before the first key.
    return all.filter(row -> !isTruncate.filter(row))
        .keyBy(key, Packed.TYPE)
        .connect(all.filter(isTruncate).broadcast(TRUNCATES))
        .process(this, InternalTypeInfo.of(result));
  }

  @Override
  public void open(OpenContext context) {
    ofKey = getRuntimeContext().getListState(new ListStateDescriptor<>("events", Packed.TYPE));
    truncates = new ArrayList<>();
  }

  @Override
  public final void processBroadcastElement(
      RowData truncate, Context context, Collector<RowData> out) {
    truncates.add(unpack(format.pack(truncate)));
  }

  @Override
  public final void processElement(RowData event, ReadOnlyContext context, Collector<RowData> out)
      throws Exception {
    ofKey.add(format.pack(event));
    context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
  }

  @Override
  public final void onTimer(long end, OnTimerContext context, Collector<RowData> out)
      throws Exception {
    finish(Streams.stream(ofKey.get()).map(this::unpack).toList(), truncates, context, out);
  }

  private E unpack(Packed event) {
    return read(format.unpack(event));
  }
}
