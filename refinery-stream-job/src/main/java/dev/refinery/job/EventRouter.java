package dev.refinery.job;

import dev.refinery.rows.Change;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/** Packs each event for the subtask that has its key, and a truncate for every subtask. */
final class EventRouter extends RichFlatMapFunction<RowData, ChangeBatch> {
  private static final long serialVersionUID = 1L;

  private final SourcePlan plan;
  private transient RowEvents events;
  private transient RowFormat format;
  private transient RowKey key;

  /** A truncate travels under these keys, and so keeps its place among its partition's rows. */
  private transient Collection<Packed> everywhere;

  EventRouter(SourcePlan plan) {
    this.plan = plan;
  }

  @Override
  public void open(OpenContext context) {
    events = new RowEvents(plan);
    format = new RowFormat(RowEvents.columns(plan));
    key = plan.key();
    int groups = getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
    RowFormat numbers = new RowFormat(RowType.of(new IntType()));
    Map<Integer, Packed> byGroup = new HashMap<>();
    for (int i = 0; byGroup.size() < groups; i++) {
      Packed candidate = numbers.pack(GenericRowData.of(i));
      byGroup.putIfAbsent(KeyGroupRangeAssignment.assignToKeyGroup(candidate, groups), candidate);
    }
    everywhere = byGroup.values();
  }

  @Override
  public void flatMap(RowData event, Collector<ChangeBatch> out) throws IOException {
    Packed packed = format.pack(event);
    if (events.kindOf(event) == RowEvent.Kind.TRUNCATE) {
      for (Packed route : everywhere) {
        out.collect(ChangeBatch.of(new Change(route, packed, EventWriter.TRUNCATE)));
      }
    } else {
      out.collect(ChangeBatch.of(new Change(key.getKey(event), packed, event.getRowKind())));
    }
  }
}
