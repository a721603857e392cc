package dev.refinery.runtime.follow;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * An endless, stateless source that drives a polling operator chained to it. Barriers pass only
 * between ticks, and the operator has side outputs and union state, which a Flink source lacks.
 */
public final class Ticks implements Source<Boolean, SourceSplit, SourceSplit> {
  private static final long serialVersionUID = 1L;
  private static final SourceSplit NO_STATE = () -> "";

  private final boolean once;

  private Ticks(boolean once) {
    this.once = once;
  }

  public static SingleOutputStreamOperator<Boolean> attach(
      StreamExecutionEnvironment env, String name) {
    return attach(env, name, false);
  }

  /** Ticks once and has then caught up, but goes on passing barriers. */
  public static SingleOutputStreamOperator<Boolean> once(
      StreamExecutionEnvironment env, String name) {
    return attach(env, name, true);
  }

  private static SingleOutputStreamOperator<Boolean> attach(
      StreamExecutionEnvironment env, String name, boolean once) {
    return env.fromSource(
            new Ticks(once),
            WatermarkStrategy.noWatermarks(),
            name,
            BasicTypeInfo.BOOLEAN_TYPE_INFO)
        .uid(name + "/ticks");
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Boolean, SourceSplit> createReader(SourceReaderContext context) {
    return new Reader(once);
  }

  @Override
  public SplitEnumerator<SourceSplit, SourceSplit> createEnumerator(
      SplitEnumeratorContext<SourceSplit> context) {
    return new NoSplits();
  }

  @Override
  public SplitEnumerator<SourceSplit, SourceSplit> restoreEnumerator(
      SplitEnumeratorContext<SourceSplit> context, SourceSplit state) {
    return new NoSplits();
  }

  @Override
  public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
    return new NoBytes();
  }

  @Override
  public SimpleVersionedSerializer<SourceSplit> getEnumeratorCheckpointSerializer() {
    return new NoBytes();
  }

  private static final class Reader implements SourceReader<Boolean, SourceSplit> {
    private final boolean once;
    private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);

    Reader(boolean once) {
      this.once = once;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Boolean> output) {
      if (available.isDone()) {
        output.collect(true);
      }
      if (once && available.isDone()) {
        output.emitWatermark(org.apache.flink.api.common.eventtime.Watermark.MAX_WATERMARK);
        available = new CompletableFuture<>();
      }
      return once ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return available;
    }

    @Override
    public List<SourceSplit> snapshotState(long checkpoint) {
      return List.of();
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<SourceSplit> splits) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }

  private static final class NoSplits implements SplitEnumerator<SourceSplit, SourceSplit> {
    @Override
    public SourceSplit snapshotState(long checkpoint) {
      return NO_STATE;
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<SourceSplit> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public void close() {}
  }

  private static final class NoBytes implements SimpleVersionedSerializer<SourceSplit> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(SourceSplit state) {
      return new byte[0];
    }

    @Override
    public SourceSplit deserialize(int version, byte[] bytes) {
      return NO_STATE;
    }
  }
}
