package dev.refinery.job.ingest;

import dev.refinery.job.history.HistoryEvent;
import dev.refinery.job.history.HistoryEvents;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.job.raw.Replacements;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.rows.RowShape;
import dev.refinery.schemas.record.ChangeTimes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a job with empty state reads for a history: tables for the records before some offsets, and
 * the raw layer from there on.
 *
 * @param from those offsets, by partition
 * @param replacements no event of a record that they void is passed on
 */
public record HistoryBootstrap(
    List<BootstrapFile<Origin>> files,
    Map<Integer, Long> from,
    Replacements replacements,
    @Nullable String remark)
    implements Serializable {

  public static final HistoryBootstrap NONE =
      new HistoryBootstrap(List.of(), Map.of(), new Replacements(), null);

  enum Origin {
    RAW,
    /** The history's table or its companion. */
    HISTORY,
    SOURCE_ROWS,
    SOURCE_TOMBSTONES
  }

  /** The history's tables are trusted as far as those of its source, if they were kept in step. */
  public static HistoryBootstrap plan(
      Lake lake, String project, HistoryPlan history, Bootstrap ofSource) {
    SourcePlan source = history.source();
    TableSnapshot raw = RawLayer.head(lake, project, source.source());
    Optional<Commit> last = CommitLog.last(lake, TableName.commits(project));
    Function<TableName, TableSnapshot> committed = name -> TableSnapshot.asOf(lake, name, last);
    TableSnapshot rows = committed.apply(TableName.phaseOne(project, source.name()));
    List<TableSnapshot> own =
        Stream.of(history.table(project), history.eventTable(project)).map(committed).toList();
    boolean kept = last.filter(commit -> commit.has(history.eventTable(project))).isPresent();
    // A derived table may have had the name since, and left the properties as they were.
    boolean readable =
        own.stream().allMatch(table -> source.isDefinitionOf(table.table()))
            && own.get(0)
                .columns()
                .getFieldNames()
                .containsAll(List.of(HistoryPlan.VALID_FROM, PositionColumns.MAX_TIMESTAMP));
    boolean trusted =
        kept
            && readable
            && own.stream()
                .noneMatch(table -> OutsideChanges.of(table.table()) == OutsideChanges.CHANGED)
            && Stream.concat(own.stream(), Stream.of(rows))
                .flatMap(table -> Stamp.newest(table.table()).stream())
                .allMatch(stamp -> stamp.commit() <= last.orElseThrow().id());

    Map<Integer, Long> from = new HashMap<>();
    ExpiredRecords expired = ExpiredRecords.of(raw.table());
    expired.partitions().forEach(prefix -> from.put(prefix.partition(), prefix.endOffset()));
    Offsets stored = trusted ? ofSource.from() : Offsets.NONE;
    stored.partitions().forEach(at -> from.merge(at.partition(), at.nextOffset(), Math::max));

    List<BootstrapFile<Origin>> files = new ArrayList<>();
    Offsets archived = RawLayer.offsets(lake, project, source.source());
    files.addAll(BootstrapFile.of(Origin.RAW, raw, RawLayer.filesBetween(raw, stored, archived)));
    if (readable && !from.isEmpty()) {
      own.forEach(table -> files.addAll(BootstrapFile.of(Origin.HISTORY, table)));
    }
    if (expired.isEmpty() || (kept && readable)) {
      return new HistoryBootstrap(files, from, ofSource.replacements(), null);
    }
    TableSnapshot tombstones = committed.apply(TableName.tombstones(project, source.name()));
    files.addAll(BootstrapFile.of(Origin.SOURCE_ROWS, rows));
    files.addAll(BootstrapFile.of(Origin.SOURCE_TOMBSTONES, tombstones));
    return new HistoryBootstrap(
        files,
        from,
        ofSource.replacements(),
        "warning: records have expired from %s, so %s lacks the versions that came and went among them while it was not kept."
            .formatted(raw.name(), history.name()));
  }

  /** Reads one subtask's share. */
  void read(HistoryPlan plan, RawSchemas schemas, TaskInfo task, Consumer<RowData> sink) {
    HistoryEvents events = new HistoryEvents(plan);
    // The source's own backlog accounts for the rejects.
    RecordProcessor processor = new RecordProcessor(plan.source(), schemas, reject -> {});
    Predicate<RowData> early = isEarly(plan.eventColumns());
    Consumer<RowData> ifEarly = Bootstrap.only(early, sink);
    for (BootstrapFile<Origin> file : BootstrapFile.share(files, task)) {
      RowType stored = file.columns();
      Consumer<RowData> handler =
          switch (file.origin()) {
            case RAW ->
                Bootstrap.only(
                    isEarly(stored).negate(),
                    raw ->
                        processor.refine(
                            raw,
                            RawRecords.landing(raw),
                            row -> events.fromRefined(row, processor.times()).ifPresent(sink)));
            case HISTORY -> into(ifEarly, events.fromStored(stored));
            case SOURCE_ROWS ->
                into(
                    ifEarly,
                    RowShape.converter(stored, plan.source().columns())
                        .andThen(row -> events.toRow(HistoryEvent.Kind.SHOWN_ROW, row)));
            case SOURCE_TOMBSTONES -> deletes(plan, events, stored, ifEarly);
          };
      file.read(replacements.keeps(stored), handler);
    }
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
    Function<RowData, List<RowData>> deletes = Tombstones.versions(stored, source);
    return note -> {
      for (RowData delete : deletes.apply(note)) {
        level.accept(delete);
        if (Position.of(delete, first).offset() >= 0) {
          sink.accept(events.toRow(HistoryEvent.Kind.DELETE, delete));
        }
      }
    };
  }

  private Predicate<RowData> isEarly(RowType columns) {
    int partition = columns.getFieldIndex(PositionColumns.PARTITION);
    return row -> row.getLong(partition + 1) < from.getOrDefault(row.getInt(partition), 0L);
  }

  private static Consumer<RowData> into(
      Consumer<RowData> sink, Function<RowData, ? extends RowData> convert) {
    return row -> sink.accept(convert.apply(row));
  }
}
