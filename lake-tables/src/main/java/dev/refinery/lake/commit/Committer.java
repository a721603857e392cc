package dev.refinery.lake.commit;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.rows.JavaSerialized;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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

/**
 * The one operator of a job that changes the catalog. Barriers are aligned, so the reports that it
 * has when one passes are exactly those of that checkpoint. They stay in its state until they are
 * committed, and a restored job commits them again, which is harmless.
 */
public final class Committer extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Report, Void> {
  private static final long serialVersionUID = 1L;

  /** The accumulator with the newest checkpoint whose commit is done. */
  public static final String SETTLED = "settled-checkpoint";

  private final CommitPlan plan;
  private final AfterCommit afterCommit;

  private transient ListState<State> state;
  private transient Lake lake;
  private transient CommitWriter writer;
  private transient ExecutorService executor;
  private transient LongMaximum settled;
  private transient Report.Reached reached;
  private transient List<Report.Written> files;
  private transient Deque<PendingCommit> pending;
  private transient boolean opened;
  private transient boolean moved;

  private record State(
      boolean opened,
      Report.Reached reached,
      List<Report.Written> files,
      List<PendingCommit> pending)
      implements Serializable {}

  private Committer(CommitPlan plan, AfterCommit afterCommit) {
    this.plan = plan;
    this.afterCommit = afterCommit;
  }

  public static void attach(
      List<DataStream<Report>> reports, CommitPlan plan, AfterCommit afterCommit) {
    reports.stream()
        .reduce(Committer::union)
        .orElseThrow()
        .global()
        .transform("Commit", BasicTypeInfo.VOID_TYPE_INFO, new Committer(plan, afterCommit))
        .uid("commit")
        .setParallelism(1);
  }

  private static DataStream<Report> union(DataStream<Report> left, DataStream<Report> right) {
    return left.union(right);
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
            : new State(false, new Report.Reached(plan.archived()), List.of(), List.of());
    opened = restored.opened();
    reached = restored.reached();
    files = new ArrayList<>(restored.files());
    pending = new ArrayDeque<>(restored.pending());
    lake = plan.lake().open();
    writer = new CommitWriter(lake, plan);
    executor = Executors.newSingleThreadExecutor();
    settled = new LongMaximum();
    getRuntimeContext().addAccumulator(SETTLED, settled);
    commitUpTo(context.getRestoredCheckpointId().orElse(0));
  }

  @Override
  public void processElement(StreamRecord<Report> element) {
    if (element.getValue() instanceof Report.Written written) {
      files.add(written);
    } else if (element.getValue() instanceof Report.Reached next) {
      reached = reached.then(next);
      moved = true;
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (moved) {
      pending.add(
          new PendingCommit(context.getCheckpointId(), !opened, reached, List.copyOf(files)));
      files.clear();
      opened = true;
      moved = false;
    }
    state.update(List.of(new State(opened, reached, List.copyOf(files), List.copyOf(pending))));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    commitUpTo(checkpoint);
  }

  /** Runs on a thread that cancelling the job does not interrupt, so a stop leaves a whole cut. */
  private void commitUpTo(long checkpoint) throws Exception {
    while (!pending.isEmpty() && pending.getFirst().checkpoint() <= checkpoint) {
      PendingCommit next = pending.removeFirst();
      Uninterruptibles.getUninterruptibly(
          executor.submit(() -> afterCommit.run(lake, writer.commit(next))));
    }
    settled.add(checkpoint);
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (executor != null) {
      executor.shutdown();
    }
    IOUtils.closeAll(lake);
  }
}
