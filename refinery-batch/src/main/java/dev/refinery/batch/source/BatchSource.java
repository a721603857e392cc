package dev.refinery.batch.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.refinery.job.ingest.Bootstrap;
import dev.refinery.job.ingest.HistoryFeed;
import dev.refinery.job.ingest.RecordProcessor;
import dev.refinery.job.keyed.EventRules;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.trust.SourceTable;
import dev.refinery.job.trust.TrustedRecords;
import dev.refinery.job.trust.TrustedRows;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.Conversion;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Reshape;
import dev.refinery.rows.RowKey;
import dev.refinery.sql.schema.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.MapPartitionFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A source's table, history and rejects, worked out in batch from {@link TrustedRows} and the
 * records after them. It shares decoding with the job, but finds each key's winner the plain way:
 * all its records, sorted.
 */
public final class BatchSource implements SourceRows {
  private static final String READ = "raw records read";

  private final StreamExecutionEnvironment env;
  private final SourcePlan plan;
  private final TrustedRows stored;
  private final TrustedRecords trusted;
  private final @Nullable Unarchived unarchived;
  private final SingleOutputStreamOperator<RowData> decoded;
  private final @Nullable SingleOutputStreamOperator<RowData> settled;

  /**
   * Records that no table has taken in, as rows of a raw table.
   *
   * @param schemas by name, writers' schemas that the raw table does not have yet
   * @param end the offsets that they reach
   */
  record Unarchived(DataStream<RowData> rows, Map<String, String> schemas, Offsets end) {}

  /** For records that the stored tables have all taken in. */
  public BatchSource(StreamExecutionEnvironment env, SourcePlan plan, TrustedRows stored) {
    this(env, plan, stored, null);
  }

  BatchSource(
      StreamExecutionEnvironment env,
      SourcePlan plan,
      TrustedRows stored,
      @Nullable Unarchived unarchived) {
    this.env = env;
    this.plan = plan;
    this.stored = stored;
    this.unarchived = unarchived;
    trusted = stored.records();
    decoded =
        records()
            .filter(trusted.later(RawRecords.COLUMNS)::test)
            .filter(trusted.replacements().keeps(RawRecords.COLUMNS))
            .process(
                new Decode(
                    plan,
                    stored.raw().table(),
                    unarchived == null ? Map.of() : unarchived.schemas()),
                InternalTypeInfo.of(RecordProcessor.columns(plan)));
    settled = plan.hasEvents() ? BatchEvents.attach(withTrustedEvents(), plan) : null;
  }

  private DataStream<RowData> records() {
    TableSnapshot raw = stored.raw();
    if (unarchived == null) {
      return raw.scan(env, raw.columns().getFieldNames(), stored.rawFiles());
    }
    DataStream<RowData> added = unarchived.rows();
    return stored.rawFiles().isEmpty()
        ? added
        : added.union(raw.scan(env, Fields.of(added.getType()).getFieldNames(), stored.rawFiles()));
  }

  /** How many raw records all the sources of a job have read, by its accumulators. */
  public static long recordsRead(Map<String, Object> accumulators) {
    return (Long) accumulators.getOrDefault(READ, 0L);
  }

  @Override
  public DataStream<RowData> rejects() {
    DataStream<RowData> rejects = decoded.getSideOutput(Rejects.OUTPUT);
    TableSnapshot table = stored.tables().get(SourceTable.REJECTS);
    // Whether a value was stored can depend on a record that has expired, so the table's word
    // counts.
    boolean keepsWarnings = settled != null && table != null && unarchived == null;
    if (settled != null && !keepsWarnings) {
      rejects =
          rejects.union(
              settled.getSideOutput(Rejects.OUTPUT).filter(trusted.later(Rejects.COLUMNS)::test));
    }
    if (table == null) {
      return rejects;
    }
    String name = plan.name();
    TrustedRecords.RowFilter covered = trusted.covers(Rejects.COLUMNS);
    return rejects.union(
        Reshape.attach(scan(table), table.columns(), Rejects.COLUMNS)
            .filter(
                row ->
                    row.getString(0).toString().equals(name)
                        && (covered.test(row) || (keepsWarnings && EventRules.isWarning(row)))));
  }

  @Override
  public DataStream<RowData> rows() {
    Optional<DataStream<RowData>> kept =
        table(SourceTable.ROWS)
            .map(table -> Reshape.attach(covered(table), table.columns(), plan.columns()));
    if (kept.isPresent() && unarchived != null && trusted.before().covers(unarchived.end())) {
      return kept.get();
    } else if (settled != null) {
      return settled;
    }
    DataStream<RowData> records = kept.isEmpty() ? decoded : decoded.union(kept.get());
    if (!plan.source().keyed()) {
      return records;
    }
    TableSnapshot tombstones = stored.tables().get(SourceTable.TOMBSTONES);
    if (tombstones != null) {
      records =
          records.union(
              scan(tombstones)
                  .filter(trusted.mergeable(tombstones.columns())::test)
                  .flatMap(new Deletes(tombstones.columns(), plan), decoded.getType()));
    }
    RowKey key = plan.key();
    return records
        .keyBy(key, Packed.TYPE)
        .fullWindowPartition()
        .mapPartition(new PickWinner(plan))
        .returns(decoded.getType());
  }

  @Override
  public DataStream<RowData> history() {
    HistoryPlan history = HistoryPlan.of(plan).orElseThrow();
    DataStream<RowData> events = decoded.getSideOutput(history.events());
    for (TableSnapshot table : tables(SourceTable.HISTORY, SourceTable.HISTORY_EVENTS)) {
      events = events.union(BatchHistory.events(covered(table), table.columns(), history));
    }
    return BatchHistory.attach(events, history);
  }

  private DataStream<RowData> withTrustedEvents() {
    DataStream<RowData> events = decoded;
    for (TableSnapshot table : tables(SourceTable.ROWS, SourceTable.TOMBSTONES)) {
      RowType columns = table.columns();
      // A second serializable reference to Predicate.test in this class would be read as the first.
      Predicate<RowData> isEvent = RowEvents.standsForEvent(columns);
      events =
          events.union(
              covered(table)
                  .filter(row -> isEvent.test(row))
                  .map(storedEvents(columns, plan), decoded.getType()));
    }
    return events;
  }

  private Optional<TableSnapshot> table(SourceTable table) {
    return Optional.ofNullable(stored.tables().get(table));
  }

  private List<TableSnapshot> tables(SourceTable... tables) {
    return Stream.of(tables).flatMap(table -> table(table).stream()).toList();
  }

  private DataStream<RowData> covered(TableSnapshot table) {
    return scan(table).filter(trusted.covers(table.columns())::test);
  }

  private DataStream<RowData> scan(TableSnapshot table) {
    return table.scan(env).filter(trusted.replacements().keeps(table.columns()));
  }

  private static final class Deletes extends RichFlatMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType stored;
    private final SourcePlan plan;
    private transient Function<RowData, List<RowData>> deletes;

    Deletes(RowType stored, SourcePlan plan) {
      this.stored = stored;
      this.plan = plan;
    }

    @Override
    public void open(OpenContext context) {
      deletes = Tombstones.records(stored, plan);
    }

    @Override
    public void flatMap(RowData row, Collector<RowData> out) {
      deletes.apply(row).forEach(out::collect);
    }
  }

  private static Conversion storedEvents(RowType stored, SourcePlan plan) {
    return new Conversion(() -> RowEvents.fromStored(stored, plan));
  }

  private static final class Decode extends ProcessFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final SourcePlan plan;
    private final Table rawTable;
    private final Map<String, String> schemas;
    private transient RecordProcessor processor;
    private transient LongCounter read;
    private transient List<RowData> rejects;
    private transient @Nullable HistoryFeed history;
    private transient @Nullable OutputTag<RowData> events;

    Decode(SourcePlan plan, Table raw, Map<String, String> schemas) {
      this.plan = plan;
      rawTable = SerializableTable.copyOf(raw);
      this.schemas = schemas;
    }

    @Override
    public void open(OpenContext context) {
      rejects = new ArrayList<>();
      read = getRuntimeContext().getLongCounter(READ);
      history = HistoryPlan.of(plan).map(it -> new HistoryFeed(it, Bootstrap.NONE)).orElse(null);
      events = history == null ? null : history.plan().events();
      processor =
          new RecordProcessor(
              plan,
              new RawSchemas(rawTable, schemas),
              rejects::add,
              failure -> {
                throw failure;
              });
    }

    @Override
    public void processElement(RowData raw, Context context, Collector<RowData> out) {
      read.add(1L);
      processor.refine(
          raw,
          RawRecords.landing(raw),
          row -> {
            if (history != null) {
              history.send(row, processor, event -> context.output(requireNonNull(events), event));
            }
            out.collect(row);
          });
      rejects.forEach(reject -> context.output(Rejects.OUTPUT, reject));
      rejects.clear();
    }
  }

  private record PickWinner(SourcePlan plan) implements MapPartitionFunction<RowData, RowData> {

    /** A record, and the record whose {@code order_by} it has: a tombstone borrows one. */
    private record Candidate(RowData row, RowData orderedAs) {}

    @Override
    public void mapPartition(Iterable<RowData> records, Collector<RowData> out) {
      int first = plan.dataColumns().getFieldCount();
      Comparator<RowData> order = plan.order();
      Comparator<RowData> byPosition = Comparator.comparing(row -> Position.of(row, first));
      Map<Integer, RowData> highest = new HashMap<>();
      List<Candidate> candidates = new ArrayList<>();
      for (RowData row : Streams.stream(records).sorted(byPosition).toList()) {
        RowData top = highest.merge(row.getInt(first), row, BinaryOperator.maxBy(order));
        candidates.add(new Candidate(row, row.getRowKind() == NewestPerKey.TOMBSTONE ? top : row));
      }
      RowData winner =
          Collections.max(
                  candidates,
                  Comparator.comparing(Candidate::orderedAs, order)
                      .thenComparing(Candidate::row, byPosition))
              .row();
      if (winner.getRowKind() == RowKind.INSERT) {
        out.collect(winner);
      }
    }
  }
}
