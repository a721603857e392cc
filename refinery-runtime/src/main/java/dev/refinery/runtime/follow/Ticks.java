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
 * An endless, stateless source that gives an operator with no input of its own one tick, and
 * barriers.
 */
public final class Ticks implements Source<Boolean, SourceSplit, SourceSplit> {
  private static final long serialVersionUID = 1L;
  private static final SourceSplit NO_STATE = () -> "";

  private Ticks() {}

  public static SingleOutputStreamOperator<Boolean> once(
      StreamExecutionEnvironment env, String name) {
    return env.fromSource(
            new Ticks(), WatermarkStrategy.noWatermarks(), name, BasicTypeInfo.BOOLEAN_TYPE_INFO)
        .uid(name + "/ticks");
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Boolean, SourceSplit> createReader(SourceReaderContext context) {
    return new Reader();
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
    return new NoBytes<>(NO_STATE);
  }

  @Override
  public SimpleVersionedSerializer<SourceSplit> getEnumeratorCheckpointSerializer() {
    return new NoBytes<>(NO_STATE);
  }

  private static final class Reader implements SourceReader<Boolean, SourceSplit> {
    private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);

    @Override
    public InputStatus pollNext(ReaderOutput<Boolean> output) {
      if (available.isDone()) {
        output.collect(true);
        available = new CompletableFuture<>();
      }
      return InputStatus.NOTHING_AVAILABLE;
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

  /** For a source's state that is always this one value. */
  public record NoBytes<T>(T only) implements SimpleVersionedSerializer<T> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(T state) {
      return new byte[0];
    }

    @Override
    public T deserialize(int version, byte[] bytes) {
      return only;
    }
  }
}
