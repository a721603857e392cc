package dev.refinery.job;

import com.google.common.collect.Iterables;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.Collector;

/** A Debezium key's row and warnings in batch, from all its events and all truncates at once. */
final class EventTwin extends KeyedBroadcastProcessFunction<Packed, RowData, RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private static final MapStateDescriptor<Packed, Boolean> TRUNCATES =
      new MapStateDescriptor<>("truncates", Packed.TYPE, BasicTypeInfo.BOOLEAN_TYPE_INFO);

  private final SourcePlan plan;
  private final RowFormat format;
  private transient ListState<Packed> ofKey;
  private transient RowEvents events;
  private transient EventRules rules;
  private transient List<RowEvent> truncates;

  private EventTwin(SourcePlan plan) {
    this.plan = plan;
    format = new RowFormat(RowEvents.columns(plan));
  }

  /** The warnings are the side output {@link EventWriter#WARNINGS}. */
  static SingleOutputStreamOperator<RowData> attach(DataStream<RowData> all, SourcePlan plan) {
    RowEvents events = new RowEvents(plan);
    // In batch, Flink gives all of a broadcast before the first key.
    return all.filter(row -> events.kindOf(row) != RowEvent.Kind.TRUNCATE)
        .keyBy(plan.key(), Packed.TYPE)
        .connect(
            all.filter(row -> events.kindOf(row) == RowEvent.Kind.TRUNCATE).broadcast(TRUNCATES))
        .process(new EventTwin(plan), InternalTypeInfo.of(plan.columns()));
  }

  @Override
  public void open(OpenContext context) {
    ofKey = getRuntimeContext().getListState(new ListStateDescriptor<>("events", Packed.TYPE));
    events = new RowEvents(plan);
    rules = new EventRules(plan);
    truncates = new ArrayList<>();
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
    List<RowEvent> history = EventRules.sorted(Iterables.transform(ofKey.get(), this::unpack));
    for (EventRules.Doubt doubt : EventRules.doubts(history, truncates)) {
      context.output(EventWriter.WARNINGS, rules.warning(doubt));
    }
    RowData row =
        rules.row(
            history.stream()
                .filter(event -> truncates.stream().noneMatch(truncate -> truncate.removes(event)))
                .toList());
    if (row != null) {
      out.collect(row);
    }
  }

  private RowEvent unpack(Packed event) {
    return events.read(format.unpack(event));
  }
}
