package dev.refinery.batch.source;

import dev.refinery.job.keyed.EventRules;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Rejects;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/** A Debezium key's row and warnings in batch. */
public final class BatchEvents extends BatchPerKey<RowEvent> {
  private static final long serialVersionUID = 1L;

  private final SourcePlan plan;
  private transient RowEvents events;
  private transient EventRules rules;

  private BatchEvents(SourcePlan plan) {
    super(RowEvents.columns(plan));
    this.plan = plan;
  }

  /** The warnings are the side output {@link Rejects#OUTPUT}. */
  public static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> all, SourcePlan plan) {
    RowEvents events = new RowEvents(plan);
    return new BatchEvents(plan)
        .attach(
            all, row -> events.kindOf(row) == RowEvent.Kind.TRUNCATE, plan.key(), plan.columns());
  }

  @Override
  public void open(OpenContext context) {
    super.open(context);
    events = new RowEvents(plan);
    rules = new EventRules(plan);
  }

  @Override
  protected RowEvent read(GenericRowData event) {
    return events.read(event);
  }

  @Override
  protected void finish(
      List<RowEvent> ofKey,
      List<RowEvent> truncates,
      OnTimerContext context,
      Collector<RowData> out) {
    List<RowEvent> history = rules.settled(EventRules.sorted(ofKey));
    for (EventRules.Doubt doubt : EventRules.doubts(history, truncates)) {
      context.output(Rejects.OUTPUT, rules.warning(doubt));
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
}
