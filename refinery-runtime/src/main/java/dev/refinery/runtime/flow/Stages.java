package dev.refinery.runtime.flow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.Packed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;

/** Makes Flink operators of a {@link Dataflow}. */
public final class Stages {
  private static final int INTERVALS_IN_LOAD_SLICE = 10;
  private static final Duration LOAD_SLICE_MAX = Duration.ofMinutes(1);

  private Stages() {}

  /**
   * Returns what the stages report to the committer.
   *
   * @param from how far the input is before any watermark
   */
  public static <T extends Inlet.Message> DataStream<WriterReport> attach(
      Dataflow dataflow, DataStream<T> input, Progress from) {
    ListMultimap<Integer, DataStream<Parcel>> parcels = ArrayListMultimap.create();
    List<DataStream<WriterReport>> reports = new ArrayList<>();
    for (StagePlan plan : dataflow.stages()) {
      SingleOutputStreamOperator<WriterReport> stage =
          plan.index() == 0
              ? attach(plan, input, from)
              : attach(
                  plan,
                  union(parcels.get(plan.index()))
                      .partitionCustom((Integer subtask, int all) -> subtask, Parcel::subtask),
                  Progress.LOADING);
      plan.next()
          .forEach(next -> parcels.put(next, stage.getSideOutput(StageOperator.outputTo(next))));
      reports.add(stage);
    }
    return union(reports);
  }

  private static <T> SingleOutputStreamOperator<WriterReport> attach(
      StagePlan plan, DataStream<T> input, Progress from) {
    Duration slice =
        Comparators.min(
            LOAD_SLICE_MAX,
            Duration.ofMillis(
                INTERVALS_IN_LOAD_SLICE * input.getExecutionEnvironment().getCheckpointInterval()));
    SingleOutputStreamOperator<WriterReport> stage =
        input
            .transform(
                "Stage " + plan.index(), WriterReport.TYPE, new StageOperator<T>(plan, from, slice))
            .uid(plan.uid())
            // Parcels are large already, and a channel with a timeout has a thread.
            .setBufferTimeout(0);
    // Only an operator with keys gets a RocksDB.
    @SuppressWarnings("unchecked")
    var keyed = (OneInputTransformation<T, WriterReport>) stage.getTransformation();
    keyed.setStateKeySelector(unused -> Routing.NO_KEY);
    keyed.setStateKeyType(Packed.TYPE);
    return stage;
  }

  private static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((one, other) -> one.union(other)).orElseThrow();
  }
}
