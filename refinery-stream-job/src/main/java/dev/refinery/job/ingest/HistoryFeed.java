package dev.refinery.job.ingest;

import dev.refinery.job.history.HistoryEvent;
import dev.refinery.job.history.HistoryEvents;
import dev.refinery.job.keyed.SpoolingWriter;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.model.Advice;
import dev.refinery.runtime.flow.Load;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;

/** Gives a history its events, from the step that refines its records. */
public final class HistoryFeed implements Serializable {
  private static final long serialVersionUID = 1L;

  private final HistoryPlan plan;
  private final Bootstrap bootstrap;
  private final HistoryEvents events;

  public HistoryFeed(HistoryPlan plan, Bootstrap bootstrap) {
    this.plan = plan;
    this.bootstrap = bootstrap;
    events = new HistoryEvents(plan);
  }

  public HistoryPlan plan() {
    return plan;
  }

  public Bootstrap bootstrap() {
    return bootstrap;
  }

  public boolean hasBootstrap() {
    return !bootstrap.isEmpty();
  }

  public Stream<Advice> advice() {
    return Stream.concat(plan.advice().stream(), Stream.ofNullable(bootstrap.advice()));
  }

  /** To load the events of the records that the raw layer has, or has had. */
  List<Load.Piece> pieces(RawSchemas schemas, TaskInfo task, Consumer<RowData> output) {
    return HistoryBootstrap.pieces(bootstrap, plan, schemas, task, event -> send(event, output));
  }

  /** Sends the event of a row that the record processor has just given. */
  public void send(RowData row, RecordProcessor processor, Consumer<RowData> output) {
    events.fromRefined(row, processor.times()).ifPresent(event -> send(event, output));
  }

  private void send(RowData event, Consumer<RowData> output) {
    if (events.kindOf(event) == HistoryEvent.Kind.TRUNCATE) {
      event.setRowKind(SpoolingWriter.TRUNCATE);
    }
    output.accept(event);
  }
}
