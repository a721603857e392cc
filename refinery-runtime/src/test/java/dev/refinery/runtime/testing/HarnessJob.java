package dev.refinery.runtime.testing;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.follow.Ticks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Operators as the product wires them, each in one of Flink's test harnesses, with a parallelism of
 * one and on the caller's thread. It checkpoints and restores them as a cluster would.
 */
public final class HarnessJob implements AutoCloseable {
  /** Adds operators to a job, and returns the stream that the test looks at. */
  public interface Wiring {
    DataStream<?> addTo(StreamExecutionEnvironment env);
  }

  private record Sent(String input, StreamElement element) {}

  private record Checkpoint(long id, List<OperatorSubtaskState> states, List<Object> output) {}

  private record Edge(Transformation<?> from, @Nullable OutputTag<?> tag) {}

  private final Wiring wiring;
  private final Map<Transformation<?>, AbstractStreamOperatorTestHarness<Object>> operators =
      new LinkedHashMap<>();
  private final ListMultimap<Edge, ThrowingConsumer<StreamElement, Exception>> edges =
      LinkedListMultimap.create();
  private final List<Sent> sinceCheckpoint = new ArrayList<>();
  private final List<Object> output = new ArrayList<>();
  private Transformation<?> watched;
  private Checkpoint newest;
  private long barriers;

  public HarnessJob(Wiring wiring) throws Exception {
    this(wiring, new Checkpoint(0, List.of(), List.of()));
  }

  private HarnessJob(Wiring wiring, Checkpoint from) throws Exception {
    this.wiring = wiring;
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

  /** Another job, which starts from this one's newest checkpoint. */
  public HarnessJob resumedAs(Wiring other) throws Exception {
    return new HarnessJob(other, newest);
  }

  private void start() throws Exception {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    watched = wiring.addTo(env).getTransformation();
    output.clear();
    output.addAll(newest.output());
    connect(
        watched,
        null,
        element -> {
          if (element.isRecord()) {
            output.add(element.asRecord().getValue());
          }
        });
    for (Transformation<?> each : env.getTransformations()) {
      boolean isInput =
          each.getInputs().stream().anyMatch(before -> before.getName().equals(each.getName()));
      if (!isInput) {
        open(each, harnessOf(each));
      }
    }
  }

  @SuppressWarnings("unchecked") // The wiring has checked the types.
  private AbstractStreamOperatorTestHarness<Object> harnessOf(Transformation<?> operator)
      throws Exception {
    if (operator instanceof TwoInputTransformation<?, ?, ?>) {
      var two = (TwoInputTransformation<Object, Object, Object>) operator;
      var harness =
          new KeyedTwoInputStreamOperatorTestHarness<>(
              two.getOperator(),
              (KeySelector<Object, Object>) two.getStateKeySelector1(),
              (KeySelector<Object, Object>) two.getStateKeySelector2(),
              (TypeInformation<Object>) two.getStateKeyType());
      connect(two.getInput1(), null, element -> harness.processElement1(element.asRecord()));
      connect(two.getInput2(), null, element -> harness.processElement2(element.asRecord()));
      return harness;
    }
    var one = (OneInputTransformation<Object, Object>) operator;
    OneInputStreamOperatorTestHarness<Object, Object> harness =
        one.getStateKeySelector() == null
            ? new OneInputStreamOperatorTestHarness<>(one.getOperatorFactory(), 1, 1, 0)
            : new KeyedOneInputStreamOperatorTestHarness<>(
                one.getOperatorFactory(),
                (KeySelector<Object, Object>) one.getStateKeySelector(),
                (TypeInformation<Object>) one.getStateKeyType());
    connect(
        one.getInputs().get(0),
        null,
        element -> {
          if (element.isRecord()) {
            // An operator may reuse the record, which is sent again after a failure.
            harness.processElement(new StreamRecord<>(element.asRecord().getValue()));
          } else {
            harness.processWatermark(element.asWatermark());
          }
        });
    return harness;
  }

  @SuppressWarnings("unchecked")
  private void open(Transformation<?> operator, AbstractStreamOperatorTestHarness<Object> harness)
      throws Exception {
    int position = operators.size();
    operators.put(operator, harness);
    harness.getExecutionConfig().setMaxParallelism(1);
    harness.setup(
        ((TypeInformation<Object>) operator.getOutputType())
            .createSerializer(harness.getExecutionConfig().getSerializerConfig()));
    if (!newest.states().isEmpty()) {
      harness.initializeState(newest.states().get(position));
    }
    harness.open();
  }

  private void connect(
      Transformation<?> from,
      @Nullable OutputTag<?> tag,
      ThrowingConsumer<StreamElement, Exception> to) {
    if (from instanceof SideOutputTransformation<?> side) {
      connect(side.getInputs().get(0), side.getOutputTag(), to);
    } else if (from instanceof PartitionTransformation<?>
        || from instanceof UnionTransformation<?>) {
      from.getInputs().forEach(input -> connect(input, tag, to));
    } else {
      edges.put(new Edge(from, tag), to);
    }
  }

  /** Feeds an {@link #input}, or the product's ticks, by name. */
  public void send(String input, Object value) throws Exception {
    send(new Sent(input, new StreamRecord<>(value)));
  }

  /** Tells the writers that the job has caught up, after which they compact in earnest. */
  public void catchUp(String input) throws Exception {
    send(new Sent(input, Watermark.MAX_WATERMARK));
  }

  private void send(Sent sent) throws Exception {
    sinceCheckpoint.add(sent);
    for (var edge : edges.entries()) {
      if (edge.getKey().from().getName().equals(sent.input())) {
        edge.getValue().accept(sent.element());
      }
    }
    for (Transformation<?> operator : operators.keySet()) {
      passOn(operator);
    }
  }

  private void passOn(Transformation<?> operator) throws Exception {
    AbstractStreamOperatorTestHarness<Object> harness = operators.get(operator);
    for (Edge edge : edges.keySet()) {
      if (edge.from() == operator) {
        Queue<?> emitted =
            edge.tag() == null ? harness.getOutput() : harness.getSideOutput(edge.tag());
        while (emitted != null && !emitted.isEmpty()) {
          StreamElement element = (StreamElement) emitted.remove();
          for (var next : edges.get(edge)) {
            next.accept(element);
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
    for (var harness : operators.values()) {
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
      operator.getValue().prepareSnapshotPreBarrier(barriers);
      passOn(operator.getKey());
      states.add(operator.getValue().snapshot(barriers, System.currentTimeMillis()));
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
    List<List<Object>> rows = new ArrayList<>();
    for (RowData change : Iterables.filter(output, RowData.class)) {
      if (RowDataUtil.isAccumulateMsg(change)) {
        rows.add(values.apply(change));
      } else {
        checkState(rows.remove(values.apply(change)), "%s takes back no row", change);
      }
    }
    return rows;
  }

  /** How many changes the watched stream has had. */
  public int changes() {
    return output.size();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(operators.values());
    operators.clear();
    edges.clear();
  }
}
