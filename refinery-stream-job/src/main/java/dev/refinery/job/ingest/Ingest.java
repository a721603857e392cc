package dev.refinery.job.ingest;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.kafka.Fetched;
import dev.refinery.job.kafka.TopicSplit;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.job.trust.AddedColumns;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.AppendedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.commit.JobMetrics;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Inlet;
import dev.refinery.runtime.flow.Load;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.operator.FailingRows;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.registry.RecentAnswers;
import dev.refinery.schemas.registry.RegistryAccess;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Archives each record of a source, and emits its row or writes its reject. With no state to
 * restore, it also loads its {@link Bootstrap}.
 */
public final class Ingest extends Inlet<Fetched> {
  private static final long serialVersionUID = 1L;

  /** The output for rows of a table of rejects that has a writer of its own. */
  public static final int REJECTS = 1;

  /** The output for a history's events. */
  public static final int HISTORY = 2;

  /**
   * What it needs to start.
   *
   * @param start where the raw table ends
   * @param goal the offsets that a run waits for
   */
  public record Start(
      SourcePlan plan,
      Offsets start,
      Offsets goal,
      Bootstrap bootstrap,
      @Nullable HistoryFeed history)
      implements Serializable {}

  private final RegistryAccess registryAccess;
  private final Start start;
  private final SourcePlan plan;
  private final TableName table;
  private final TargetTable rawTable;
  private final TargetTable rejectsTable;
  private final AddedColumns addedColumns;
  private transient AppendedFiles raw;
  private transient AppendedFiles rejects;
  private transient RecentAnswers registry;
  private transient RawSchemas schemas;
  private transient RecordProcessor processor;
  private transient Predicate<RowData> current;
  private transient FailingRows failing;
  private transient Load load;
  private transient LongCounter read;
  private transient Counter records;
  private transient Counter rejectedRecords;

  /**
   * Of this subtask's partitions. The Kafka source keeps them, and one may lag until that has
   * spoken.
   */
  private transient Offsets positions;

  private transient boolean moved;
  private transient boolean atGoal;

  public Ingest(
      RegistryAccess registry,
      Start start,
      TableName table,
      TargetTable rawTable,
      TargetTable rejectsTable) {
    super(start.plan.name(), Fetched.class);
    registryAccess = registry;
    this.start = start;
    plan = start.plan;
    this.table = table;
    this.rawTable = rawTable;
    this.rejectsTable = rejectsTable;
    addedColumns = new AddedColumns(table);
  }

  @Override
  protected void open() {
    TaskInfo task = context.task();
    positions =
        new Offsets(
            start.start.partitions().stream()
                .filter(
                    at ->
                        TopicSplit.subtaskOf(at, task.getNumberOfParallelSubtasks())
                            == task.getIndexOfThisSubtask())
                .toList());

    raw = new AppendedFiles(rawTable);
    rejects = new AppendedFiles(rejectsTable);
    registry = new RecentAnswers(registryAccess);
    schemas = new RawSchemas(rawTable.table());
    failing = new FailingRows(table, context);
    // No later record takes a failure back.
    processor =
        new RecordProcessor(
            plan,
            schemas,
            this::reject,
            failure -> failing.addForGood(requireNonNull(failure.getMessage())));
    current = start.bootstrap.trusted().replacements().keeps(RawRecords.COLUMNS);
    List<Load.Piece> pieces =
        new ArrayList<>(
            start.bootstrap.pieces(
                plan,
                task,
                new Bootstrap.Sinks(
                    row -> processor.refine(row, RawRecords.landing(row), context::emit),
                    context::emit,
                    this::reject)));
    if (start.history != null) {
      pieces.addAll(start.history.pieces(schemas, task, event -> context.emit(HISTORY, event)));
    }
    load = new Load(context, context.store().part(1), pieces);
    read = context.host().counter(IngestProgress.READ);
    MetricGroup metrics =
        context.host().metrics().addGroup(JobMetrics.GROUP).addGroup("source", plan.name());
    records = metrics.counter("records");
    rejectedRecords = metrics.counter("rejected_records");
    metrics.gauge("max_rejects", plan.source()::maxRejects);
    noteGoal();
  }

  @Override
  protected void accept(Fetched fetched) {
    registry.beforeFetch();
    long rejectedBefore = processor.rejected();
    PartitionOffset reached = fetched.read(this::take);
    read.add(reached.records() - fetched.from().records());
    records.inc(reached.records() - fetched.from().records());
    rejectedRecords.inc(processor.rejected() - rejectedBefore);
    moved |= reached.nextOffset() > fetched.from().nextOffset();
    positions = positions.max(new Offsets(List.of(reached)));
    noteGoal();
  }

  private void noteGoal() {
    if (!atGoal && positions.covers(start.goal.in(positions))) {
      atGoal = true;
      context.host().counter(IngestProgress.AT_GOAL).add(1L);
    }
  }

  private void take(ConsumerRecord<byte[], byte[]> record, long offset, long maxTimestamp) {
    LandingHeaders landing = RawRecords.landing(record);
    RowData row =
        schemas.attach(
            RawRecords.toRow(record, landing, offset, maxTimestamp),
            plan.source().format(),
            registry);
    try {
      if (landing.replaces() && offset >= start.goal.next(plan.name(), record.partition())) {
        throw new PlanOutdated(PlanOutdated.Cause.FILE_REPLACED, requireNonNull(landing.file()));
      }
      if (current.test(row)) {
        processor.refine(row, landing, this::emitNew);
      }
    } catch (PlanOutdated outgrown) {
      // The job must live to commit what it was planned for, since new fields may keep coming.
      if (offset < start.goal.next(plan.name(), record.partition())) {
        throw outgrown;
      }
      context.host().counter(IngestProgress.OUTGROWN + outgrown.getMessage()).add(1L);
      throw new Fetched.HoldBack();
    }
    raw.append(row);
  }

  /** A history has a bootstrap of its own, and takes only what is new from here. */
  private void emitNew(RowData row) {
    if (start.history != null) {
      start.history.send(row, processor, event -> context.emit(HISTORY, event));
    }
    context.emit(row);
  }

  private void reject(RowData row) {
    if (rejectsTable.indexed()) {
      context.emit(REJECTS, row);
    } else {
      rejects.append(row);
    }
  }

  @Override
  protected void load(Deadline until) {
    load.advance(until);
  }

  @Override
  protected Progress progress() {
    if (context.isOpening()
        && !(load.isDone() && positions.covers(start.bootstrap.until().in(positions)))) {
      return Progress.LOADING;
    }
    return atGoal ? Progress.CAUGHT_UP : Progress.WHOLE;
  }

  /** Its positions, if it has read something since the last barrier. */
  Offsets advanced() {
    return moved ? positions : Offsets.NONE;
  }

  @Override
  protected void barrier(Barrier barrier) {
    raw.report(barrier.checkpoint(), context::report);
    rejects.report(barrier.checkpoint(), context::report);
    failing.report(barrier);
    if (plan.waiting() == null) {
      boolean fromFirstRecord = context.isOpening() && start.bootstrap.from().records() == 0;
      addedColumns.report(
          processor.valuesWithoutColumn(), fromFirstRecord, barrier.checkpoint(), context::report);
    }
    if (moved || context.isOpening()) {
      context.report(new WriterReport.Reached(positions));
      moved = false;
    }
  }

  @Override
  protected void close() throws Exception {
    IOUtils.closeAll(registry, raw, rejects);
  }
}
