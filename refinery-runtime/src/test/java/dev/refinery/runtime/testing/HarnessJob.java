package dev.refinery.runtime.testing;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Multiset;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.follow.Ticks;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Operators as the product wires them, each subtask in one of Flink's test harnesses, on the
 * caller's thread. It checkpoints and restores them as a cluster would.
 */
public final class HarnessJob implements AutoCloseable {
  /** Adds operators to a job, and returns the stream that the test looks at. */
  public interface Wiring {
    DataStream<?> addTo(StreamExecutionEnvironment env);
  }

  private record Sent(String input, int subtask, StreamElement element) {}

  /** Takes an element from one subtask of the operator before. */
  private interface Channel {
    void accept(int subtask, StreamElement element) throws Exception;
  }

  private record Checkpoint(long id, List<OperatorSubtaskState> states, List<Object> output) {}

  private record Edge(@Nullable OutputTag<?> tag, Channel to) {}

  private final Wiring wiring;
  private final int parallelism;
  private final Map<Transformation<?>, List<Subtask>> operators = new LinkedHashMap<>();
  private final List<Subtask> all = new ArrayList<>();
  private final ListMultimap<Transformation<?>, Edge> edges =
      Multimaps.newListMultimap(new IdentityHashMap<>(), ArrayList::new);
  private final List<Sent> sinceCheckpoint = new ArrayList<>();
  private final List<Object> output = new ArrayList<>();
  private Transformation<?> watched;
  private Checkpoint newest;
  private long barriers;

  public HarnessJob(Wiring wiring) throws Exception {
    this(wiring, 1);
  }

  public HarnessJob(Wiring wiring, int parallelism) throws Exception {
    this(wiring, parallelism, new Checkpoint(0, List.of(), List.of()));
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

  /** A stream that the test feeds with {@link #send}. */
  public static <T> DataStream<T> input(
      StreamExecutionEnvironment env, String name, TypeInformation<T> type) {
    return Ticks.attach(env, name).map(tick -> null, type).name(name);
  }

  public static DataStream<RowData> input(
      StreamExecutionEnvironment env, String name, RowType columns) {
    return input(env, name, InternalTypeInfo.of(columns));
  }

  /** For a job without a committer: throws at the barrier where that would hear of failing rows. */
  public static void refuseFailingRows(SingleOutputStreamOperator<?> operator) {
    operator
        .getSideOutput(WriterReport.TAG)
        .filter(
            report -> {
              checkState(!(report instanceof WriterReport.Failing), report);
              return false;
            });
  }

  /** Another job, which starts from this one's newest checkpoint. */
  public HarnessJob resumedAs(Wiring other) throws Exception {
    return new HarnessJob(other, parallelism, newest);
  }

  private void start() throws Exception {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    env.setParallelism(parallelism);
    watched = wiring.addTo(env).getTransformation();
    output.clear();
    output.addAll(newest.output());
    connect(
        watched,
        null,
        (subtask, element) -> {
          if (element.isRecord()) {
            output.add(element.asRecord().getValue());
          }
        });
    for (Transformation<?> each : env.getTransformations()) {
      boolean isInput =
          each.getInputs().stream()
              .anyMatch(
                  before ->
                      before instanceof SourceTransformation<?, ?, ?>
                          && before.getName().equals(each.getName()));
      if (!isInput) {
        open(each);
      }
    }
  }

  private void open(Transformation<?> operator) throws Exception {
    List<Subtask> subtasks = new ArrayList<>();
    for (int index = 0; index < operator.getParallelism(); index++) {
      subtasks.add(
          Subtask.open(
              operator,
              index,
              parallelism,
              newest.states().isEmpty() ? null : newest.states().get(all.size())));
      all.add(subtasks.get(index));
    }
    operators.put(operator, subtasks);
    for (int index = 0; index < operator.getInputs().size(); index++) {
      int input = index;
      connect(
          operator.getInputs().get(input),
          null,
          (subtask, element) -> subtasks.get(subtask % subtasks.size()).process(input, element));
    }
  }

  private void connect(Transformation<?> from, @Nullable OutputTag<?> tag, Channel to) {
    if (from instanceof SideOutputTransformation<?> side) {
      connect(side.getInputs().get(0), side.getOutputTag(), to);
    } else if (from instanceof PartitionTransformation<?> keyed
        && keyed.getPartitioner() instanceof KeyGroupStreamPartitioner<?, ?> partitioner) {
      connect(
          from.getInputs().get(0),
          tag,
          (subtask, element) ->
              to.accept(element.isRecord() ? subtaskOf(element, partitioner) : subtask, element));
    } else if (from instanceof PartitionTransformation<?>
        || from instanceof UnionTransformation<?>) {
      from.getInputs().forEach(input -> connect(input, tag, to));
    } else {
      edges.put(from, new Edge(tag, to));
    }
  }

  private <T> int subtaskOf(StreamElement element, KeyGroupStreamPartitioner<T, ?> partitioner) {
    SerializationDelegate<StreamRecord<T>> record = new SerializationDelegate<>(null);
    record.setInstance(element.asRecord());
    partitioner.configure(parallelism);
    partitioner.setup(parallelism);
    return partitioner.selectChannel(record);
  }

  /** Feeds an {@link #input}, or the product's ticks, by name. */
  public void send(String input, Object value) throws Exception {
    send(input, 0, value);
  }

  public void send(String input, int subtask, Object value) throws Exception {
    send(new Sent(input, subtask, new StreamRecord<>(value)));
  }

  /** Tells the writers that the job has caught up, after which they compact in earnest. */
  public void catchUp(String input) throws Exception {
    send(new Sent(input, 0, Watermark.MAX_WATERMARK));
  }

  private void send(Sent sent) throws Exception {
    sinceCheckpoint.add(sent);
    for (var edge : edges.entries()) {
      if (edge.getKey().getName().equals(sent.input())) {
        edge.getValue().to().accept(sent.subtask(), sent.element());
      }
    }
    for (var operator : operators.entrySet()) {
      passOn(operator.getKey(), operator.getValue());
    }
  }

  /** The subtasks take turns, so that their records mingle as on a network. */
  private void passOn(Transformation<?> operator, List<Subtask> subtasks) throws Exception {
    for (boolean more = true; more; ) {
      more = false;
      for (int index = 0; index < subtasks.size(); index++) {
        Map<Queue<?>, Object> heads = new IdentityHashMap<>(1);
        for (Edge edge : edges.get(operator)) {
          Queue<?> emitted =
              edge.tag() == null
                  ? subtasks.get(index).getOutput()
                  : subtasks.get(index).getSideOutput(edge.tag());
          if (emitted != null
              && heads.computeIfAbsent(emitted, Queue::poll) instanceof StreamElement element) {
            more = true;
            edge.to().accept(index, element);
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
    for (Subtask harness : all) {
      harness.notifyOfCompletedCheckpoint(newest.id());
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

  private Checkpoint barrier() throws Exception {
    barriers++;
    List<OperatorSubtaskState> states = new ArrayList<>();
    for (var operator : operators.entrySet()) {
      for (Subtask subtask : operator.getValue()) {
        subtask.prepareSnapshotPreBarrier(barriers);
      }
      passOn(operator.getKey(), operator.getValue());
      for (Subtask subtask : operator.getValue()) {
        states.add(subtask.snapshot(barriers, System.currentTimeMillis()));
      }
    }
    return new Checkpoint(barriers, states, List.copyOf(output));
  }

  /** Replaces every operator by one restored from the newest checkpoint, and rewinds the input. */
  public void failOver() throws Exception {
    close();
    start();
    List<Sent> again = List.copyOf(sinceCheckpoint);
    sinceCheckpoint.clear();
    for (Sent sent : again) {
      send(sent);
    }
  }

  /**
   * What the watched changelog adds up to. It fails if that takes back a row that it never gave.
   */
  public List<List<Object>> rows() {
    var values = RowValues.converter(((InternalTypeInfo<?>) watched.getOutputType()).toRowType());
    Multiset<List<Object>> rows = LinkedHashMultiset.create();
    for (RowData change : Iterables.filter(output, RowData.class)) {
      if (RowDataUtil.isAccumulateMsg(change)) {
        rows.add(values.apply(change));
      } else {
        checkState(rows.remove(values.apply(change)), "%s takes back no row", change);
      }
    }
    return new ArrayList<>(rows);
  }

  /** How many changes the watched stream has had. */
  public int changes() {
    return output.size();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(all);
    all.clear();
    operators.clear();
    edges.clear();
  }
}
