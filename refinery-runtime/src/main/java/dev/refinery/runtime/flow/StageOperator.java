package dev.refinery.runtime.flow;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.state.RocksEntries;
import dev.refinery.runtime.state.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.time.Deadline;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;

/**
 * The Flink operator that runs a {@link Stage}. Its input is parcels, or for the first one
 * messages.
 */
final class StageOperator<T> extends AbstractStreamOperator<WriterReport>
    implements OneInputStreamOperator<T, WriterReport> {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 200;
  private static final long MEMORY_MIN = 8 << 20;
  private static final long MEMORY_MAX = 64 << 20;

  /** All stages' gathered changes take about this share of the heap. */
  private static final int HEAP_PARTS = 4;

  private final StagePlan plan;
  private final Progress upstream;
  private final Duration loadSlice;
  private transient Stage stage;
  private transient int ticksDue;

  /** {@code upstream} is how far its input is before any watermark. */
  StageOperator(StagePlan plan, Progress upstream, Duration loadSlice) {
    this.plan = plan;
    this.upstream = upstream;
    this.loadSlice = loadSlice;
  }

  static OutputTag<Parcel> outputTo(int stage) {
    return new OutputTag<>("to " + stage, Parcel.TYPE);
  }

  @Override
  public void open() throws Exception {
    super.open();
    // A TaskManager has about a slot for each core.
    long share =
        Runtime.getRuntime().maxMemory()
            / HEAP_PARTS
            / plan.stages()
            / Math.min(
                getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks(),
                Runtime.getRuntime().availableProcessors());
    stage =
        new Stage(
            plan,
            new Subtask(new RocksEntries(getKeyedStateBackend()).store()),
            Longs.constrainToRange(share, MEMORY_MIN, MEMORY_MAX));
    stage.reached(upstream);
    stage.open();
    tickSoon();
  }

  @Override
  public void processElement(StreamRecord<T> element) throws Exception {
    if (element.getValue() instanceof Parcel parcel) {
      stage.accept(parcel);
    } else {
      stage.accept((Inlet.Message) element.getValue());
    }
    tickSoon();
  }

  /** Two follow the last input, so that a step can tell that it has become quiet. */
  private void tickSoon() {
    if (ticksDue == 0) {
      scheduleTick();
    }
    ticksDue = 2;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task when a timer throws.
  private void scheduleTick() {
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime() + TICK_MILLIS,
            time -> {
              stage.tick();
              if (--ticksDue > 0) {
                scheduleTick();
              }
            });
  }

  @Override
  public void processWatermark(Watermark mark) {
    stage.reached(Progress.of(mark));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    stage.barrier(checkpoint, Deadline.fromNow(loadSlice));
  }

  /** Steps name their keys themselves. */
  @Override
  public boolean hasKeyContext1() {
    return false;
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(stage, super::close);
  }

  private final class Subtask implements Host {
    private final Store store;
    private final Map<Integer, OutputTag<Parcel>> outputs =
        Maps.toMap(plan.next(), StageOperator::outputTo);

    Subtask(Store store) {
      this.store = store;
    }

    @Override
    public TaskInfo task() {
      return getRuntimeContext().getTaskInfo();
    }

    @Override
    public Store store() {
      return store;
    }

    @Override
    public void send(int next, Parcel parcel) {
      output.collect(outputs.get(next), new StreamRecord<>(parcel));
    }

    @Override
    public void report(WriterReport report) {
      output.collect(new StreamRecord<>(report));
    }

    @Override
    public void announce(Progress progress) {
      output.emitWatermark(progress.watermark());
    }

    @Override
    public Path scratch() {
      return getContainingTask()
          .getEnvironment()
          .getIOManager()
          .createChannel()
          .getPathFile()
          .toPath();
    }

    @Override
    public MetricGroup metrics() {
      return getMetricGroup();
    }

    @Override
    public LongCounter counter(String name) {
      return getRuntimeContext().getLongCounter(name);
    }
  }
}
