package dev.refinery.job.ingest;

import dev.refinery.job.history.HistoryEvent;
import dev.refinery.job.history.HistoryEvents;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.rows.RowShape;
import dev.refinery.runtime.flow.Load;
import dev.refinery.schemas.record.ChangeTimes;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Reads a history's {@link Bootstrap} as its events. */
final class HistoryBootstrap {
  private HistoryBootstrap() {}

  /** Its files, for one subtask to load. */
  static List<Load.Piece> pieces(
      Bootstrap bootstrap,
      HistoryPlan plan,
      RawSchemas schemas,
      TaskInfo task,
      Consumer<RowData> sink) {
    HistoryEvents events = new HistoryEvents(plan);
    // The source's own bootstrap accounts for the rejects and failures.
    RecordProcessor processor =
        new RecordProcessor(plan.source(), schemas, reject -> {}, failure -> {});
    Consumer<RowData> ifTrusted =
        Bootstrap.only(bootstrap.trusted().covers(plan.eventColumns()), sink);
    return bootstrap.pieces(
        task,
        (table, stored) ->
            switch (table) {
              case RAW ->
                  raw ->
                      processor.refine(
                          raw,
                          RawRecords.landing(raw),
                          row -> events.fromRefined(row, processor.times()).ifPresent(sink));
              case HISTORY, HISTORY_EVENTS -> Bootstrap.into(ifTrusted, events.fromStored(stored));
              case ROWS ->
                  Bootstrap.into(
                      ifTrusted,
                      RowShape.converter(stored, plan.source().columns())
                          .andThen(row -> events.toRow(HistoryEvent.Kind.SHOWN_ROW, row)));
              case TOMBSTONES -> deletes(plan, events, stored, ifTrusted);
              case REJECTS -> throw new IllegalArgumentException("A history has no rejects");
            });
  }

  /** Keeps the keys dead that were deleted before the history began. */
  private static Consumer<RowData> deletes(
      HistoryPlan plan, HistoryEvents events, RowType stored, Consumer<RowData> sink) {
    SourcePlan source = plan.source();
    int first = source.dataColumns().getFieldCount();
    // A delete's order_by may be that of a record which has expired, even if the delete has not.
    Consumer<RowData> level =
        row -> {
          if (plan.isOrdered()) {
            GenericRowData event = events.toRow(HistoryEvent.Kind.DELETED_ROW, row);
            new Position(0, row.getInt(first), -1).setIn(event, first);
            sink.accept(event);
          }
        };
    if (source.hasEvents()) {
      Function<RowData, RowData> toChange = RowEvents.fromStored(stored, source);
      RowEvents changes = new RowEvents(source);
      return Bootstrap.only(
          RowEvents.standsForEvent(stored),
          note -> {
            RowData change = toChange.apply(note);
            if (changes.kindOf(change) == RowEvent.Kind.SPENT_ROW) {
              level.accept(change);
            } else {
              events.fromRefined(change, ChangeTimes.UNKNOWN).ifPresent(sink);
            }
          });
    }
    Function<RowData, List<RowData>> deletes = Tombstones.records(stored, source);
    return note -> {
      for (RowData delete : deletes.apply(note)) {
        level.accept(delete);
        if (Position.of(delete, first).offset() >= 0) {
          sink.accept(events.toRow(HistoryEvent.Kind.DELETE, delete));
        }
      }
    };
  }
}
