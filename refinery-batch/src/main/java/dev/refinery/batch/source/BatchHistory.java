package dev.refinery.batch.source;

import dev.refinery.job.history.HistoryEvent;
import dev.refinery.job.history.HistoryEvents;
import dev.refinery.job.history.WholeHistory;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.rows.Conversion;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/** A source's history in batch, by {@link WholeHistory}. */
public final class BatchHistory extends BatchPerKey<HistoryEvent> {
  private static final long serialVersionUID = 1L;

  private final HistoryPlan plan;
  private final HistoryEvents events;
  private transient WholeHistory history;

  private BatchHistory(HistoryPlan plan) {
    super(plan.eventColumns());
    this.plan = plan;
    events = new HistoryEvents(plan);
  }

  /** From rows of {@link HistoryPlan#eventColumns}, in any order. */
  public static DataStream<RowData> attach(DataStream<RowData> all, HistoryPlan plan) {
    HistoryEvents events = new HistoryEvents(plan);
    return new BatchHistory(plan)
        .attach(
            all,
            row -> events.kindOf(row) == HistoryEvent.Kind.TRUNCATE,
            plan.source().key(),
            plan.columns());
  }

  /** The events that stored rows of the history's table, or of its companion, stand for. */
  public static DataStream<RowData> events(
      DataStream<RowData> stored, RowType columns, HistoryPlan plan) {
    return stored.map(
        new Conversion(() -> new HistoryEvents(plan).fromStored(columns)),
        InternalTypeInfo.of(plan.eventColumns()));
  }

  @Override
  public void open(OpenContext context) {
    super.open(context);
    history = new WholeHistory(plan);
  }

  @Override
  protected HistoryEvent read(GenericRowData event) {
    return events.read(event);
  }

  @Override
  protected void finish(
      List<HistoryEvent> ofKey,
      List<HistoryEvent> truncates,
      OnTimerContext context,
      Collector<RowData> out) {
    history.revisions(ofKey, truncates).forEach(out::collect);
  }
}
