package dev.refinery.job.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicReader;
import dev.refinery.job.kafka.TopicShare;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.trust.AddedColumns;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.write.AppendedFiles;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.runtime.commit.JobMetrics;
import dev.refinery.runtime.operator.FirstStart;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.registry.RecentAnswers;
import java.util.function.Predicate;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source's topic, archives each record, and emits its row or writes its reject.
 *
 * <p>With no state to restore, it first reads its {@link Bootstrap}, and no barrier passes before
 * that is done: so the first commit is whole.
 */
public final class KafkaIngest extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<Boolean, RowData> {
  private static final long serialVersionUID = 1L;

  private final KafkaAccess kafka;
  private final SourcePlan plan;
  private final TargetTable rawTable;
  private final TargetTable rejectsTable;
  private final Offsets start;
  private final Offsets goal;
  private final Bootstrap bootstrap;
  private final AddedColumns addedColumns;
  private final @Nullable HistoryFeed history;

  private transient ListState<PartitionOffset> state;
  private transient TopicShare topic;
  private transient AppendedFiles raw;
  private transient AppendedFiles rejects;
  private transient RecentAnswers registry;
  private transient RawSchemas schemas;
  private transient RecordProcessor processor;
  private transient Predicate<RowData> current;
  private transient IngestProgress progress;
  private transient Counter records;
  private transient Counter rejectedRecords;
  private transient boolean replayed;
  private transient boolean fromFirstRecord;
  private transient boolean moved;
  private transient boolean caughtUp;

  public KafkaIngest(
      KafkaAccess kafka,
      SourcePlan plan,
      TargetTable rawTable,
      TargetTable rejectsTable,
      Offsets start,
      Offsets goal,
      Bootstrap bootstrap,
      AddedColumns addedColumns,
      @Nullable HistoryFeed history) {
    this.kafka = kafka;
    this.plan = plan;
    this.rawTable = rawTable;
    this.rejectsTable = rejectsTable;
    this.start = start;
    this.goal = goal;
    this.bootstrap = bootstrap;
    this.addedColumns = addedColumns;
    this.history = history;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>("offsets", new JavaSerialized<>(PartitionOffset.class)));
    boolean first = FirstStart.of(context);
    replayed = !first;
    moved = first;
    fromFirstRecord = first && bootstrap.from().records() == 0;
    Offsets offsets = start.max(new Offsets(ImmutableList.copyOf(state.get())));
    topic = new TopicShare(kafka, plan.source(), offsets, getRuntimeContext().getTaskInfo());
    raw = new AppendedFiles(rawTable);
    rejects = new AppendedFiles(rejectsTable);
    registry = new RecentAnswers(kafka.registry());
    schemas = new RawSchemas(rawTable.table());
    processor = new RecordProcessor(plan, schemas, this::reject);
    current = bootstrap.trusted().replacements().keeps(RawRecords.COLUMNS);
    progress = new IngestProgress(getRuntimeContext());
    MetricGroup metrics =
        getMetricGroup().addGroup(JobMetrics.GROUP).addGroup("source", plan.name());
    records = metrics.counter("records");
    rejectedRecords = metrics.counter("rejected_records");
    metrics.gauge("max_rejects", plan.source()::maxRejects);
  }

  @Override
  public void processElement(StreamRecord<Boolean> tick) throws InterruptedException {
    replayOnce();
    moved |= poll();
    progress.reached(topic.positions());
    announceGoal();
  }

  /** Tells the table writers, ahead of the barrier of the commit that covers the goal. */
  private void announceGoal() {
    if (!caughtUp && topic.positions().covers(goal.in(topic.positions()))) {
      caughtUp = true;
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
  }

  private boolean poll() throws InterruptedException {
    registry.beforeFetch();
    long readBefore = progress.records();
    long rejectedBefore = processor.rejected();
    boolean advanced = topic.poll(this::take);
    records.inc(progress.records() - readBefore);
    rejectedRecords.inc(processor.rejected() - rejectedBefore);
    return advanced;
  }

  private void take(ConsumerRecord<byte[], byte[]> record, long offset, long maxTimestamp) {
    LandingHeaders landing = RawRecords.landing(record);
    RowData row =
        schemas.attach(
            RawRecords.toRow(record, landing, offset, maxTimestamp),
            plan.source().format(),
            registry);
    try {
      if (landing.replaces() && offset >= goal.next(plan.name(), record.partition())) {
        throw new PlanOutdated(PlanOutdated.Cause.FILE_REPLACED, requireNonNull(landing.file()));
      }
      if (current.test(row)) {
        processor.refine(row, landing, this::emitNew);
      }
    } catch (PlanOutdated outgrown) {
      // The job must live to commit what it was planned for, since new fields may keep coming.
      if (offset < goal.next(plan.name(), record.partition())) {
        throw outgrown;
      }
      progress.heldBack(requireNonNull(outgrown.getMessage()));
      throw new TopicReader.HoldBack();
    }
    raw.append(row);
    progress.countRecord();
  }

  private void replayOnce() throws InterruptedException {
    if (replayed) {
      return;
    }
    replayed = true;
    bootstrap.read(
        plan,
        getRuntimeContext().getTaskInfo(),
        new Bootstrap.Sinks(
            row -> processor.refine(row, RawRecords.landing(row), this::emit),
            this::emit,
            this::reject));
    if (history != null) {
      history.replay(schemas, getRuntimeContext().getTaskInfo(), this::emitAside);
    }
    while (!topic.positions().covers(bootstrap.until().in(topic.positions()))) {
      poll();
    }
  }

  /** A history has a bootstrap of its own, and takes only what is new from here. */
  private void emitNew(RowData row) {
    if (history != null) {
      history.send(row, processor, this::emitAside);
    }
    emit(row);
  }

  private void emitAside(OutputTag<RowData> tag, RowData row) {
    output.collect(tag, new StreamRecord<>(row));
  }

  private void reject(RowData row) {
    if (rejectsTable.indexed()) {
      output.collect(Rejects.OUTPUT, new StreamRecord<>(row));
    } else {
      rejects.append(row);
    }
  }

  private void emit(RowData row) {
    output.collect(new StreamRecord<>(row));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws InterruptedException {
    replayOnce();
    announceGoal();
    raw.report(checkpoint, output);
    rejects.report(checkpoint, output);
    if (plan.waiting() == null) {
      addedColumns.report(processor.valuesWithoutColumn(), fromFirstRecord, checkpoint, output);
    }
    if (moved) {
      topic.requireSameTopic();
      new WriterReport.Reached(topic.positions()).send(output);
      moved = false;
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    state.update(topic.positions().partitions());
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeAll(topic, registry, raw, rejects);
  }
}
