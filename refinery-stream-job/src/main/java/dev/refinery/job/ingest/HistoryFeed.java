package dev.refinery.job.ingest;

import dev.refinery.job.history.HistoryEvent;
import dev.refinery.job.history.HistoryEvents;
import dev.refinery.job.keyed.SpoolingWriter;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.model.Advice;
import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** Gives a history its events, as a side output of the operator that refines its records. */
public final class HistoryFeed implements Serializable {
  private static final long serialVersionUID = 1L;

  private final HistoryPlan plan;
  private final Bootstrap bootstrap;
  private final HistoryEvents events;
  private final OutputTag<RowData> tag;

  public HistoryFeed(HistoryPlan plan, Bootstrap bootstrap) {
    this.plan = plan;
    this.bootstrap = bootstrap;
    events = new HistoryEvents(plan);
    tag = plan.events();
  }

  public HistoryPlan plan() {
    return plan;
  }

  public boolean hasBootstrap() {
    return !bootstrap.isEmpty();
  }

  public Stream<Advice> advice() {
    return Stream.concat(plan.advice().stream(), Stream.ofNullable(bootstrap.advice()));
  }

  /** Sends the events of the records that the raw layer has, or has had. */
  void replay(RawSchemas schemas, TaskInfo task, BiConsumer<OutputTag<RowData>, RowData> output) {
    HistoryBootstrap.read(bootstrap, plan, schemas, task, event -> send(event, output));
  }

  /** Sends the event of a row that the record processor has just given. */
  public void send(
      RowData row, RecordProcessor processor, BiConsumer<OutputTag<RowData>, RowData> output) {
    events.fromRefined(row, processor.times()).ifPresent(event -> send(event, output));
  }

  private void send(RowData event, BiConsumer<OutputTag<RowData>, RowData> output) {
    if (events.kindOf(event) == HistoryEvent.Kind.TRUNCATE) {
      event.setRowKind(SpoolingWriter.TRUNCATE);
    }
    output.accept(tag, event);
  }
}
