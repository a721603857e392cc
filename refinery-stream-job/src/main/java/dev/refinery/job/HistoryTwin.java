package dev.refinery.job;

import com.google.common.collect.Streams;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/** A source's history in batch: gathers each key's events for {@link BatchHistory}. */
final class HistoryTwin extends KeyedBroadcastProcessFunction<Packed, RowData, RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final MapStateDescriptor<Packed, Boolean> TRUNCATES =
      new MapStateDescriptor<>("truncates", Packed.TYPE, BasicTypeInfo.BOOLEAN_TYPE_INFO);

  private final HistoryPlan plan;
  private final HistoryEvents events;
  private final RowFormat format;
  private transient ListState<Packed> ofKey;
  private transient List<HistoryEvent> truncates;
  private transient BatchHistory history;

  private HistoryTwin(HistoryPlan plan) {
    this.plan = plan;
    events = new HistoryEvents(plan);
    format = new RowFormat(plan.eventColumns());
  }

  /** From rows of {@link HistoryPlan#eventColumns}, in any order. */
  static DataStream<RowData> attach(DataStream<RowData> all, HistoryPlan plan) {
    HistoryEvents events = new HistoryEvents(plan);
    // In batch, Flink gives all of a broadcast before the first key.
    return all.filter(row -> events.kindOf(row) != HistoryEvent.Kind.TRUNCATE)
        .keyBy(plan.source().key(), Packed.TYPE)
        .connect(
            all.filter(row -> events.kindOf(row) == HistoryEvent.Kind.TRUNCATE)
                .broadcast(TRUNCATES))
        .process(new HistoryTwin(plan), InternalTypeInfo.of(plan.columns()));
  }

  /** The events that stored rows of the history's table, or of its companion, stand for. */
  static DataStream<RowData> events(DataStream<RowData> stored, RowType columns, HistoryPlan plan) {
    return stored.map(new Stored(columns, plan), InternalTypeInfo.of(plan.eventColumns()));
  }

  @Override
  public void open(OpenContext context) {
    ofKey = getRuntimeContext().getListState(new ListStateDescriptor<>("events", Packed.TYPE));
    truncates = new ArrayList<>();
    history = new BatchHistory(plan);
  }

  @Override
  public void processBroadcastElement(RowData truncate, Context context, Collector<RowData> out) {
    truncates.add(unpack(format.pack(truncate)));
  }

  @Override
  public void processElement(RowData event, ReadOnlyContext context, Collector<RowData> out)
      throws Exception {
    ofKey.add(format.pack(event));
    context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
  }

  @Override
  public void onTimer(long end, OnTimerContext context, Collector<RowData> out) throws Exception {
    history
        .versions(Streams.stream(ofKey.get()).map(this::unpack).toList(), truncates)
        .forEach(out::collect);
  }

  private HistoryEvent unpack(Packed event) {
    return events.read(format.unpack(event));
  }

  private static final class Stored extends RichMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType columns;
    private final HistoryPlan plan;
    private transient Function<RowData, GenericRowData> toEvent;

    Stored(RowType columns, HistoryPlan plan) {
      this.columns = columns;
      this.plan = plan;
    }

    @Override
    public void open(OpenContext context) {
      toEvent = new HistoryEvents(plan).fromStored(columns);
    }

    @Override
    public RowData map(RowData row) {
      return toEvent.apply(row);
    }
  }
}
