package dev.refinery.job.kafka;

import dev.refinery.lake.Offsets;
import dev.refinery.model.Source;
import dev.refinery.runtime.follow.Ticks;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The Flink source of all of a project's topics, on the reader of Flink's Kafka connector. Unlike
 * that connector's own source, its splits are past transactions' markers and name their topic's id.
 * Without those, a lost record could not be told from a deleted marker, nor a topic from its
 * successor.
 */
public final class TopicsSource
    implements org.apache.flink.api.connector.source.Source<Fetched, TopicSplit, Boolean> {
  private static final long serialVersionUID = 1L;

  /**
   * One source to read.
   *
   * @param start where it begins, unless a checkpoint of this generation is further
   */
  public record Followed(Source source, String generation, Offsets start) implements Serializable {}

  private final KafkaAccess kafka;
  private final List<Followed> sources;

  private TopicsSource(KafkaAccess kafka, List<Followed> sources) {
    this.kafka = kafka;
    this.sources = List.copyOf(sources);
  }

  public static DataStream<Fetched> attach(
      StreamExecutionEnvironment env, KafkaAccess kafka, List<Followed> sources) {
    return env.fromSource(
            new TopicsSource(kafka, sources),
            WatermarkStrategy.noWatermarks(),
            "Kafka",
            Fetched.TYPE)
        .uid("kafka");
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Fetched, TopicSplit> createReader(SourceReaderContext context) {
    return TopicsReader.open(kafka, sources, context);
  }

  @Override
  public SplitEnumerator<TopicSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<TopicSplit> context) {
    return new TopicsEnumerator(kafka, sources, context);
  }

  @Override
  public SplitEnumerator<TopicSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<TopicSplit> context, Boolean nothing) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<TopicSplit> getSplitSerializer() {
    return new TopicSplit.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new Ticks.NoBytes<>(true);
  }
}
