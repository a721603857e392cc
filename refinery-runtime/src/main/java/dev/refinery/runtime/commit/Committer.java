package dev.refinery.runtime.commit;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.log.ControlChannel;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.job.Checkpoints;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Opening;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The one operator of a job that changes the catalog. Barriers are aligned, so the reports that it
 * has when one passes are exactly those up to that checkpoint. The {@link CommitQueue} commits
 * them.
 */
public final class Committer extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<WriterReport, Void> {
  private static final long serialVersionUID = 1L;

  private static final int TABLES_AT_ONCE = 8;

  /** The accumulator with the newest checkpoint whose commit is done. */
  public static final String SETTLED = "settled-checkpoint";

  private final CommitPlan plan;
  private final @Nullable Opening opening;
  private final JobMetrics.Subject subject;
  private final Duration interval;

  private transient ListState<CommitQueue.State> state;
  private transient Lake lake;
  private transient CommitQueue queue;
  private transient JobMetrics jobMetrics;
  private transient ExecutorService executor;
  private transient LongMaximum settled;

  private transient ExecutorService tableThreads;
  private transient Progress progress;

  private Committer(JobPlan job, JobMetrics.Subject subject, Duration interval) {
    plan = job.commits();
    opening = job.opening();
    this.subject = subject;
    this.interval = interval;
  }

  public static DataStream<Void> attach(
      DataStream<WriterReport> reports, JobPlan job, JobMetrics.Subject subject) {
    Duration interval =
        Duration.ofMillis(reports.getExecutionEnvironment().getCheckpointInterval());
    return reports
        .global()
        .transform("Commit", BasicTypeInfo.VOID_TYPE_INFO, new Committer(job, subject, interval))
        .uid(Checkpoints.COMMITTER_UID)
        .setParallelism(1);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(CommitQueue.State.NAME, CommitQueue.State.TYPE));
    context
        .getOperatorStateStore()
        .getListState(new ListStateDescriptor<>(Opening.STATE, Opening.TYPE))
        .update(Stream.ofNullable(opening).toList());
    progress = Progress.LOADING;
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            TABLES_AT_ONCE, TABLES_AT_ONCE, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>());
    pool.allowCoreThreadTimeOut(true);
    tableThreads = pool;
    CommitQueue.State restored =
        context.isRestored()
            ? state.get().iterator().next().takenOverBy(plan)
            : CommitQueue.State.initial(plan);
    lake = plan.lake().open();
    jobMetrics = new JobMetrics(getMetricGroup(), subject, lake, plan);
    queue = new CommitQueue(lake, plan, restored, jobMetrics, InstantSource.system(), tableThreads);
    jobMetrics.start(queue.lastCommit(), interval);
    executor = Executors.newSingleThreadExecutor();
    settled = new LongMaximum();
    getRuntimeContext().addAccumulator(SETTLED, settled);
    uninterrupted(queue::recover);
  }

  @Override
  public void processElement(StreamRecord<WriterReport> element) {
    queue.add(element.getValue());
  }

  @Override
  public void processWatermark(Watermark mark) {
    progress = Progress.of(mark);
  }

  /**
   * A deployed job is stopped by withdrawing its claim. Failing here, it completes no checkpoint
   * whose commit it may not make, and which no revision could then start from.
   */
  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws ExecutionException {
    if (plan.owner().startsWith(ControlChannel.DEPLOYED)) {
      uninterrupted(queue::requireOwnership);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    Instant begunAt = Instant.ofEpochMilli(context.getCheckpointTimestamp());
    state.update(List.of(queue.seal(new Barrier(context.getCheckpointId(), progress), begunAt)));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    uninterrupted(() -> queue.complete(checkpoint));
    settled.add(checkpoint);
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
    if (tableThreads != null) {
      tableThreads.shutdown();
    }
    IOUtils.closeAll(jobMetrics, lake);
  }
}
