package dev.refinery.runtime.testing;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Inlet;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.flow.RowStep;
import dev.refinery.runtime.flow.StagePlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.function.Function;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * A job as the product wires it, on the caller's thread: its stages with their state in memory, and
 * its Flink operators in Flink's test harness. It checkpoints and restores them as a cluster would.
 */
public final class HarnessJob implements AutoCloseable {
  /** Makes a job. */
  public interface Wiring {
    /** Returns the changelog that the test looks at. */
    Flow addTo(Dataflow dataflow);

    /** The operator before the first stage, if any. */
    default @Nullable Transformation<?> reader(Dataflow dataflow) {
      return null;
    }

    /** Without one, failing rows fail the test, unless it {@link #reports takes} them. */
    default @Nullable Transformation<?> committer() {
      return null;
    }
  }

  private record Given(String inlet, RowData row) implements Inlet.Message {}

  private record Emitted(boolean comes, List<Object> values) {}

  private record Checkpoint(
      long id,
      Map<String, MemoryEntries> stages,
      Map<String, OperatorSubtaskState> operators,
      List<Emitted> output) {}

  private final Wiring wiring;
  private final int parallelism;
  private final List<List<StageSubtask>> stages = new ArrayList<>();
  private final Map<String, Subtask> operators = new LinkedHashMap<>();
  private final List<ThrowingRunnable<Exception>> sinceCheckpoint = new ArrayList<>();
  private final List<Emitted> output = new ArrayList<>();
  private final List<WriterReport> reports = new ArrayList<>();
  private boolean takesReports;
  private Progress input = Progress.WHOLE;
  private Checkpoint newest;
  private long barriers;

  public HarnessJob(Wiring wiring) throws Exception {
    this(wiring, 1);
  }

  public HarnessJob(Wiring wiring, int parallelism) throws Exception {
    this(wiring, parallelism, new Checkpoint(0, Map.of(), Map.of(), List.of()));
  }

  private HarnessJob(Wiring wiring, int parallelism, Checkpoint from) throws Exception {
    this.wiring = wiring;
    this.parallelism = parallelism;
    newest = from;
    barriers = from.id();
    try {
      start();
    } catch (Exception failure) {
      close();
      throw failure;
    }
  }

  /** A changelog that the test feeds with {@link #send}. */
  public static Flow input(Dataflow dataflow, String name, RowType columns) {
    return dataflow.start(new Giving(name), null, columns);
  }

  /** Another job, which starts from this one's newest checkpoint. */
  public HarnessJob resumedAs(Wiring other) throws Exception {
    return new HarnessJob(other, parallelism, newest);
  }

  private void start() throws Exception {
    Dataflow dataflow = new Dataflow();
    Flow watched = wiring.addTo(dataflow);
    watched.through(new Watching(watched.columns()), "watched", watched.columns());
    output.clear();
    output.addAll(newest.output());
    openOperator("reader", wiring.reader(dataflow));
    for (StagePlan plan : dataflow.stages()) {
      stages.add(new ArrayList<>());
      for (int index = 0; index < parallelism; index++) {
        StageSubtask subtask =
            new StageSubtask(
                this,
                plan,
                index,
                parallelism,
                newest.stages().getOrDefault(plan.uid() + "/" + index, new MemoryEntries()).copy());
        stages.get(plan.index()).add(subtask);
        subtask.stage.open();
      }
    }
    openOperator("committer", wiring.committer());
  }

  private void openOperator(String role, @Nullable Transformation<?> operator) throws Exception {
    if (operator != null) {
      operators.put(role, Subtask.open(operator, newest.operators().get(role)));
    }
  }

  public void send(String inlet, RowData row) throws Exception {
    send(inlet, 0, row);
  }

  public void send(String inlet, int subtask, RowData row) throws Exception {
    RowKind kind = row.getRowKind();
    replayable(
        () -> {
          row.setRowKind(kind);
          stages.get(0).get(subtask).stage.accept(new Given(inlet, row));
        });
  }

  /** Has the job's reader look at its input. */
  public void tick() throws Exception {
    replayable(() -> operators.get("reader").processElement(true, 0));
  }

  /** Tells the committer something, as a step would. */
  public void tell(WriterReport report) throws Exception {
    replayable(() -> report(report));
  }

  /** Says how far the job's input is, from the next barrier on. At first, it is whole. */
  public void reach(Progress progress) {
    input = progress;
  }

  /** What has been reported in a job without a committer, from now on. */
  public List<WriterReport> reports() {
    takesReports = true;
    return reports;
  }

  void report(WriterReport report) {
    checkState(
        takesReports
            || operators.containsKey("committer")
            || !(report instanceof WriterReport.Failing),
        report);
    reports.add(report);
  }

  private void replayable(ThrowingRunnable<Exception> action) throws Exception {
    sinceCheckpoint.add(action);
    action.run();
    passOn();
  }

  /** The subtasks take turns, so that their parcels mingle as on a network. */
  private void passOn() throws Exception {
    Queue<Object> read =
        operators.containsKey("reader") ? operators.get("reader").getOutput() : new ArrayDeque<>();
    for (Object element = read.poll(); element != null; element = read.poll()) {
      if (element instanceof StreamRecord<?> record) {
        stages.get(0).get(0).stage.accept((Inlet.Message) record.getValue());
      }
    }
    for (List<StageSubtask> stage : stages) {
      while (stage.stream().anyMatch(subtask -> !subtask.sent.isEmpty())) {
        for (StageSubtask subtask : stage) {
          StageSubtask.Sent next = subtask.sent.poll();
          if (next != null) {
            stages.get(next.stage()).get(next.parcel().subtask()).stage.accept(next.parcel());
          }
        }
      }
    }
  }

  /** Passes a barrier whose checkpoint is then aborted. */
  public void abortedCheckpoint() throws Exception {
    barrier();
  }

  /** Takes a checkpoint, of whose completion the operators do not hear. */
  public void unannouncedCheckpoint() throws Exception {
    newest = barrier();
    sinceCheckpoint.clear();
  }

  public void checkpoint() throws Exception {
    unannouncedCheckpoint();
    for (Subtask operator : operators.values()) {
      operator.notifyOfCompletedCheckpoint(newest.id());
    }
  }

  /** Takes a checkpoint, by chance after aborted ones and with failures before or behind it. */
  public void checkpointAmidFaults(Random random) throws Exception {
    for (int fault = random.nextInt(6); fault < 3; fault = random.nextInt(6)) {
      switch (fault) {
        case 0 -> abortedCheckpoint();
        case 1 -> unannouncedCheckpoint();
        default -> failOver();
      }
    }
    checkpoint();
    if (random.nextInt(4) == 0) {
      failOver();
    }
  }

  /** Each step with stored rows to load reads one file at it. */
  private Checkpoint barrier() throws Exception {
    barriers++;
    Map<String, OperatorSubtaskState> ofOperators = new HashMap<>();
    Map<String, MemoryEntries> ofStages = new HashMap<>();
    snapshot("reader", ofOperators);
    Progress progress = input;
    for (List<StageSubtask> stage : stages) {
      for (StageSubtask subtask : stage) {
        subtask.stage.reached(progress);
        subtask.stage.barrier(barriers, Deadline.now());
        ofStages.put(
            subtask.task().getTaskName() + "/" + subtask.task().getIndexOfThisSubtask(),
            subtask.entries.copy());
      }
      passOn();
      progress = Collections.min(Lists.transform(stage, subtask -> subtask.announced));
    }
    Subtask committer = operators.get("committer");
    if (committer != null) {
      for (WriterReport report : reports) {
        committer.processElement(report, 0);
      }
      reports.clear();
      committer.processWatermark(progress.watermark());
    }
    snapshot("committer", ofOperators);
    return new Checkpoint(barriers, ofStages, ofOperators, List.copyOf(output));
  }

  private void snapshot(String role, Map<String, OperatorSubtaskState> states) throws Exception {
    Subtask operator = operators.get(role);
    if (operator != null) {
      operator.prepareSnapshotPreBarrier(barriers);
      passOn();
      states.put(role, operator.snapshot(barriers, System.currentTimeMillis()));
    }
  }

  /** Replaces everything by what the newest checkpoint has, and rewinds the input. */
  public void failOver() throws Exception {
    close();
    start();
    List<ThrowingRunnable<Exception>> again = List.copyOf(sinceCheckpoint);
    sinceCheckpoint.clear();
    for (ThrowingRunnable<Exception> action : again) {
      replayable(action);
    }
  }

  /**
   * What the watched changelog adds up to. It fails if that takes back a row that it never gave.
   */
  public List<List<Object>> rows() {
    Multiset<List<Object>> rows = LinkedHashMultiset.create();
    for (Emitted change : output) {
      if (change.comes) {
        rows.add(change.values);
      } else {
        checkState(rows.remove(change.values), "%s takes back no row", change.values);
      }
    }
    return new ArrayList<>(rows);
  }

  /** How many changes the watched stream has had. */
  public int changes() {
    return output.size();
  }

  /** How many entries the stages have in their state. */
  public int entries() {
    return stages.stream().flatMap(List::stream).mapToInt(subtask -> subtask.entries.size()).sum();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(stages.stream().flatMap(List::stream).map(subtask -> subtask.stage).toList());
    IOUtils.closeAll(operators.values());
    if (operators.containsKey("committer")) {
      reports.clear();
    }
    stages.clear();
    operators.clear();
  }

  private static final class Giving extends Inlet<Given> {
    private static final long serialVersionUID = 1L;

    Giving(String name) {
      super(name, Given.class);
    }

    @Override
    protected void accept(Given given) {
      context.emit(given.row);
    }
  }

  private static final class Watching extends RowStep {
    private static final long serialVersionUID = 1L;

    private final RowType columns;
    private transient Function<RowData, List<Object>> values;

    Watching(RowType columns) {
      this.columns = columns;
    }

    @Override
    protected void open() {
      values = RowValues.converter(columns);
    }

    @Override
    protected void accept(RowData row) {
      ((StageSubtask) context.host())
          .job.output.add(new Emitted(RowDataUtil.isAccumulateMsg(row), values.apply(row)));
    }
  }
}
