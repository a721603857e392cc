package dev.refinery.runtime.commit;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.maintain.Maintenance;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.JavaSerialized;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.ContentFile;

/**
 * The one operator of a job that changes the catalog. Barriers are aligned, so the reports that it
 * has when one passes are exactly those up to that checkpoint. They stay in its state until they
 * are committed, and a restored job commits them again, which is harmless.
 */
public final class Committer extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<WriterReport, Void> {
  private static final long serialVersionUID = 1L;

  /** The accumulator with the newest checkpoint whose commit is done. */
  public static final String SETTLED = "settled-checkpoint";

  /** File times can be this much coarser than the clock. */
  private static final Duration FILE_TIME_PRECISION = Duration.ofSeconds(2);

  private final CommitPlan plan;
  private final JobMetrics.Subject subject;
  private final Duration interval;

  private transient ListState<State> state;
  private transient Lake lake;
  private transient CommitWriter writer;
  private transient JobMetrics jobMetrics;
  private transient Maintenance maintenance;
  private transient ExecutorService executor;
  private transient LongMaximum settled;
  private transient WriterReport.Reached reached;
  private transient List<WriterReport.Files> files;
  private transient Deque<PendingCommit> pending;
  private transient Instant compactingSince;

  /** Every file that was begun before this has been reported. */
  private transient Instant reportedUpTo;

  private transient long lastSealed;
  private transient boolean moved;

  /** {@code lastSealed} is the checkpoint of the newest commit, pending or done, or 0. */
  private record State(
      long lastSealed,
      WriterReport.Reached reached,
      List<WriterReport.Files> files,
      List<PendingCommit> pending)
      implements Serializable {}

  private Committer(CommitPlan plan, JobMetrics.Subject subject, Duration interval) {
    this.plan = plan;
    this.subject = subject;
    this.interval = interval;
  }

  public static void attach(
      List<DataStream<WriterReport>> reports, CommitPlan plan, JobMetrics.Subject subject) {
    Duration interval =
        Duration.ofMillis(reports.get(0).getExecutionEnvironment().getCheckpointInterval());
    reports.stream()
        .reduce((left, right) -> left.union(right))
        .orElseThrow()
        .global()
        .transform("Commit", BasicTypeInfo.VOID_TYPE_INFO, new Committer(plan, subject, interval))
        .uid("commit")
        .setParallelism(1);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("commits", new JavaSerialized<>(State.class)));
    State restored =
        context.isRestored()
            ? state.get().iterator().next()
            : new State(0, new WriterReport.Reached(plan.archived()), List.of(), List.of());
    lastSealed = restored.lastSealed();
    reached = restored.reached();
    files = new ArrayList<>(restored.files());
    pending = new ArrayDeque<>(restored.pending());
    compactingSince = Instant.MAX;
    reportedUpTo = Instant.EPOCH;
    lake = plan.lake().open();
    jobMetrics = new JobMetrics(getMetricGroup(), subject, lake, plan);
    writer = new CommitWriter(lake, plan, jobMetrics);
    jobMetrics.start(writer.last(), interval);
    maintenance = new Maintenance(lake, plan);
    executor = Executors.newSingleThreadExecutor();
    settled = new LongMaximum();
    getRuntimeContext().addAccumulator(SETTLED, settled);
    writer.requireCommitted(pending.isEmpty() ? lastSealed : pending.getFirst().previous());
    uninterrupted(() -> commitUpTo(Long.MAX_VALUE, true));
  }

  @Override
  public void processElement(StreamRecord<WriterReport> element) {
    if (element.getValue() instanceof WriterReport.Files written) {
      files.add(written);
      moved |= written instanceof WriterReport.Compacted && lastSealed > 0;
    } else if (element.getValue() instanceof WriterReport.Compacting compacting) {
      compactingSince = Comparators.min(compactingSince, compacting.since());
    } else if (element.getValue() instanceof WriterReport.Reached next) {
      reached = reached.then(next);
      moved = true;
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (moved) {
      pending.add(
          new PendingCommit(
              context.getCheckpointId(),
              UUID.randomUUID().toString(),
              lastSealed,
              reached,
              List.copyOf(files)));
      files.clear();
      lastSealed = context.getCheckpointId();
      moved = false;
    }
    reportedUpTo =
        Comparators.min(compactingSince, Instant.ofEpochMilli(context.getCheckpointTimestamp()));
    compactingSince = Instant.MAX;
    state.update(List.of(new State(lastSealed, reached, List.copyOf(files), List.copyOf(pending))));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    uninterrupted(
        () -> {
          writer.requireOwnership();
          commitUpTo(checkpoint, false);
          if (lastSealed > 0 && pending.stream().noneMatch(PendingCommit::first)) {
            maintenance.sweepIfDue(uncommitted());
          }
        });
    settled.add(checkpoint);
  }

  private void commitUpTo(long checkpoint, boolean restored) {
    while (!pending.isEmpty() && pending.getFirst().checkpoint() <= checkpoint) {
      PendingCommit next = pending.removeFirst();
      jobMetrics.time(
          () -> {
            writer.commit(next, restored);
            maintenance.afterCommit(next.files());
          });
    }
  }

  private Maintenance.Uncommitted uncommitted() {
    List<String> reported =
        Stream.concat(files.stream(), pending.stream().flatMap(commit -> commit.files().stream()))
            .flatMap(WriterReport.Files::files)
            .map(ContentFile::location)
            .toList();
    return new Maintenance.Uncommitted(reportedUpTo.minus(FILE_TIME_PRECISION), reported);
  }

  /** On a thread that cancelling the job does not interrupt, so that a stop leaves a whole cut. */
  private void uninterrupted(Runnable work) throws ExecutionException {
    Uninterruptibles.getUninterruptibly(executor.submit(work));
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (executor != null) {
      executor.shutdown();
    }
    IOUtils.closeAll(jobMetrics, lake);
  }
}
