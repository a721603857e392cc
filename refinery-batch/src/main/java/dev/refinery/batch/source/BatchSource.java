package dev.refinery.batch.source;

import com.google.common.collect.Streams;
import dev.refinery.job.ingest.HistoryBootstrap;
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
import dev.refinery.job.raw.Replacements;
import dev.refinery.lake.TableName;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.rows.Conversion;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Reshape;
import dev.refinery.rows.RowKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.FilterFunction;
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
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * A source's table and its rejects, worked out in batch from the raw layer. It shares decoding with
 * the job, but finds each key's winner the plain way: all its records, sorted. What the stored
 * tables say of records that have expired from the raw layer is taken on trust, and a fresh query
 * treats all committed records as expired.
 */
public final class BatchSource {
  private static final String READ = "raw records read";

  private final StreamExecutionEnvironment env;
  private final String project;
  private final SourcePlan plan;
  private final Function<TableName, TableSnapshot> stored;
  private final Records records;
  private final ExpiredRecords expired;
  private final SingleOutputStreamOperator<RowData> refined;
  private final @Nullable SingleOutputStreamOperator<RowData> settled;

  /**
   * The raw records to work from.
   *
   * @param schemas by name, writers' schemas that {@code table} does not have yet
   * @param trusted the records that the stored tables stand for; {@code rows} may have them too
   * @param applied whether the stored tables have taken in the later records as well
   * @param noneLater whether it is known that there is no later record
   */
  record Records(
      DataStream<RowData> rows,
      Table table,
      Map<String, String> schemas,
      ExpiredRecords trusted,
      Replacements replacements,
      boolean applied,
      boolean noneLater) {

    static Records archived(StreamExecutionEnvironment env, TableSnapshot raw) {
      DataStream<RowData> rows = raw.scan(env);
      return new Records(
          rows,
          raw.table(),
          Map.of(),
          ExpiredRecords.of(raw.table()),
          Replacements.archived(raw),
          true,
          false);
    }
  }

  public BatchSource(
      StreamExecutionEnvironment env,
      String project,
      SourcePlan plan,
      Function<TableName, TableSnapshot> stored) {
    this(
        env,
        project,
        plan,
        stored,
        Records.archived(env, stored.apply(TableName.raw(project, plan.name()))));
  }

  BatchSource(
      StreamExecutionEnvironment env,
      String project,
      SourcePlan plan,
      Function<TableName, TableSnapshot> stored,
      Records records) {
    this.env = env;
    this.project = project;
    this.plan = plan;
    this.stored = stored;
    this.records = records;
    expired = records.trusted();
    // An older snapshot can still hold records that count as expired.
    refined =
        records
            .rows()
            .filter(new Expired(expired, RawRecords.COLUMNS, false))
            .filter(records.replacements().keeps(RawRecords.COLUMNS))
            .process(new Refine(plan, records), InternalTypeInfo.of(RecordProcessor.columns(plan)));
    settled = plan.hasEvents() ? BatchEvents.attach(withTrustedEvents(), plan) : null;
  }

  /** How many raw records all the twins of a job have read, by its accumulators. */
  public static long recordsRead(Map<String, Object> accumulators) {
    return (Long) accumulators.getOrDefault(READ, 0L);
  }

  public DataStream<RowData> rejects() {
    DataStream<RowData> rejects = refined.getSideOutput(Rejects.OUTPUT);
    if (expired.isEmpty()) {
      return settled == null ? rejects : rejects.union(settled.getSideOutput(Rejects.OUTPUT));
    }
    String name = plan.name();
    if (settled != null && !records.applied()) {
      rejects =
          rejects.union(
              settled
                  .getSideOutput(Rejects.OUTPUT)
                  .filter(new Expired(expired, Rejects.COLUMNS, false)));
    } else if (settled != null) {
      // Whether a value was stored can depend on a record that has expired.
      rejects =
          rejects.union(
              scan(stored.apply(TableName.rejects(project)))
                  .filter(new Expired(expired, Rejects.COLUMNS, false))
                  .filter(
                      row -> row.getString(0).toString().equals(name) && EventRules.isWarning(row))
                  .map(row -> row, InternalTypeInfo.of(Rejects.COLUMNS)));
    }
    return rejects.union(
        trusted(TableName.rejects(project))
            .filter(row -> row.getString(0).toString().equals(name)));
  }

  public DataStream<RowData> rows() {
    if (records.noneLater() && !expired.isEmpty()) {
      return trusted(TableName.phaseOne(project, plan.name()));
    } else if (settled != null) {
      return settled;
    }
    DataStream<RowData> versions =
        expired.isEmpty()
            ? refined
            : refined.union(trusted(TableName.phaseOne(project, plan.name())));
    if (!plan.source().keyed()) {
      return versions;
    }
    if (!expired.isEmpty()) {
      TableSnapshot tombstones = stored.apply(TableName.tombstones(project, plan.name()));
      versions =
          versions.union(
              scan(tombstones).flatMap(new Deletes(tombstones.columns(), plan), refined.getType()));
    }
    RowKey key = plan.key();
    return versions
        .keyBy(key, Packed.TYPE)
        .fullWindowPartition()
        .mapPartition(new PickWinner(plan))
        .returns(refined.getType());
  }

  /** The rows of the source's {@link HistoryPlan}, which it must have. */
  public DataStream<RowData> history() {
    HistoryPlan history = HistoryPlan.of(plan).orElseThrow();
    DataStream<RowData> events = refined.getSideOutput(history.events());
    if (!expired.isEmpty()) {
      for (TableName name : List.of(history.table(project), history.eventTable(project))) {
        TableSnapshot table = stored.apply(name);
        DataStream<RowData> early = scan(table).filter(new Expired(expired, table.columns(), true));
        events = events.union(BatchHistory.events(early, table.columns(), history));
      }
    }
    return BatchHistory.attach(events, history);
  }

  private DataStream<RowData> withTrustedEvents() {
    DataStream<RowData> events = refined;
    if (!expired.isEmpty()) {
      for (TableName name :
          List.of(
              TableName.phaseOne(project, plan.name()),
              TableName.tombstones(project, plan.name()))) {
        TableSnapshot table = stored.apply(name);
        RowType columns = table.columns();
        events =
            events.union(
                scan(table)
                    .filter(new Expired(expired, columns, true))
                    .filter(RowEvents.standsForEvent(columns)::test)
                    .map(storedEvents(columns, plan), refined.getType()));
      }
    }
    return events;
  }

  private DataStream<RowData> trusted(TableName name) {
    TableSnapshot table = stored.apply(name);
    RowType columns = name.equals(TableName.rejects(project)) ? Rejects.COLUMNS : plan.columns();
    return Reshape.attach(
        scan(table).filter(new Expired(expired, table.columns(), true)), table.columns(), columns);
  }

  private DataStream<RowData> scan(TableSnapshot table) {
    return table.scan(env).filter(records.replacements().keeps(table.columns()));
  }

  private record Expired(ExpiredRecords expired, int partition, boolean wanted)
      implements FilterFunction<RowData> {
    Expired(ExpiredRecords expired, RowType columns, boolean wanted) {
      this(expired, columns.getFieldIndex(PositionColumns.PARTITION), wanted);
    }

    @Override
    public boolean filter(RowData row) {
      return wanted
          == (!expired.isEmpty()
              && !row.isNullAt(partition)
              && row.getLong(partition + 1) < expired.of(row.getInt(partition)).endOffset());
    }
  }

  private static final class Deletes extends RichFlatMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType stored;
    private final SourcePlan plan;
    private transient Function<RowData, List<RowData>> versions;

    Deletes(RowType stored, SourcePlan plan) {
      this.stored = stored;
      this.plan = plan;
    }

    @Override
    public void open(OpenContext context) {
      versions = Tombstones.versions(stored, plan);
    }

    @Override
    public void flatMap(RowData row, Collector<RowData> out) {
      versions.apply(row).forEach(out::collect);
    }
  }

  private static Conversion storedEvents(RowType stored, SourcePlan plan) {
    return new Conversion(() -> RowEvents.fromStored(stored, plan));
  }

  private static final class Refine extends ProcessFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final SourcePlan plan;
    private final Table rawTable;
    private final Map<String, String> schemas;
    private transient RecordProcessor processor;
    private transient LongCounter read;
    private transient List<RowData> rejects;
    private transient @Nullable HistoryFeed history;

    Refine(SourcePlan plan, Records records) {
      this.plan = plan;
      rawTable = SerializableTable.copyOf(records.table());
      schemas = records.schemas();
    }

    @Override
    public void open(OpenContext context) {
      rejects = new ArrayList<>();
      read = getRuntimeContext().getLongCounter(READ);
      history =
          HistoryPlan.of(plan).map(it -> new HistoryFeed(it, HistoryBootstrap.NONE)).orElse(null);
      processor = new RecordProcessor(plan, new RawSchemas(rawTable, schemas), rejects::add);
    }

    @Override
    public void processElement(RowData raw, Context context, Collector<RowData> out) {
      read.add(1L);
      processor.refine(
          raw,
          RawRecords.landing(raw),
          row -> {
            if (history != null) {
              history.send(row, processor, context::output);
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
    public void mapPartition(Iterable<RowData> versions, Collector<RowData> out) {
      int first = plan.dataColumns().getFieldCount();
      Comparator<RowData> order = plan.order();
      Comparator<RowData> byPosition = Comparator.comparing(row -> Position.of(row, first));
      Map<Integer, RowData> highest = new HashMap<>();
      List<Candidate> candidates = new ArrayList<>();
      for (RowData row : Streams.stream(versions).sorted(byPosition).toList()) {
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
