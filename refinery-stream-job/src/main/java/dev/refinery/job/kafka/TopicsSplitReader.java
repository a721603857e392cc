package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.PlanOutdated;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The connector's reader, with the position that each poll reaches. It hands on only records, so
 * the positions come from an interceptor of its consumer.
 */
public final class TopicsSplitReader implements SplitReader<Fetched.Polled, TopicSplit> {
  /** A record ends the wait at once, so a longer one only spares an idle job some requests. */
  private static final Duration FETCH_WAIT = Duration.ofSeconds(1);

  private static final String OWNER = "topics.split.reader";

  private final KafkaPartitionSplitReader connector;
  private final Map<TopicPartition, String> splitIds = new HashMap<>();
  private final Map<TopicPartition, Fetched.Polled> polled = new LinkedHashMap<>();

  /** {@code number} counts the consumers of a subtask. */
  TopicsSplitReader(KafkaAccess kafka, SourceReaderContext context, int number) {
    connector =
        kafka.withConsumerSettings(
            FETCH_WAIT,
            settings -> {
              Properties all = new Properties();
              all.putAll(settings);
              all.merge(
                  ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG,
                  Positions.class.getName(),
                  (theirs, ours) -> ours + "," + theirs);
              all.put(OWNER, this);
              all.put(
                  KafkaSourceOptions.CLIENT_ID_PREFIX.key(),
                  settings.getOrDefault(ConsumerConfig.CLIENT_ID_CONFIG, "refinery")
                      + "-"
                      + number);
              all.put(KafkaSourceOptions.REGISTER_KAFKA_CONSUMER_METRICS.key(), "false");
              // The metrics' names have the partition, which two consumers would share.
              return new KafkaPartitionSplitReader(
                  all,
                  context,
                  new KafkaSourceReaderMetrics(
                      number == 0
                          ? context.metricGroup()
                          : UnregisteredMetricsGroup.createSourceReaderMetricGroup()));
            });
  }

  @Override
  public RecordsWithSplitIds<Fetched.Polled> fetch() throws IOException {
    try {
      if (polled.isEmpty()) {
        connector.fetch();
      }
    } catch (OffsetOutOfRangeException e) {
      throw new PlanOutdated(PlanOutdated.Cause.OFFSETS_GONE, e.offsetOutOfRangePartitions());
    }
    RecordsBySplits.Builder<Fetched.Polled> all = new RecordsBySplits.Builder<>();
    polled.forEach((partition, share) -> all.add(requireNonNull(splitIds.get(partition)), share));
    polled.clear();
    return all.build();
  }

  @Override
  public void handleSplitsChanges(SplitsChange<TopicSplit> added) {
    for (TopicSplit split : added.splits()) {
      splitIds.put(split.partition(), split.splitId());
      // So that the first stage hears where it is, even if no record comes.
      polled.put(split.partition(), new Fetched.Polled(List.of(), split.at().nextInKafka()));
    }
    connector.handleSplitsChanges(new SplitsAddition<>(ofConnector(added.splits())));
  }

  @Override
  public void pauseOrResumeSplits(Collection<TopicSplit> pause, Collection<TopicSplit> resume) {
    connector.pauseOrResumeSplits(ofConnector(pause), ofConnector(resume));
  }

  private static List<KafkaPartitionSplit> ofConnector(Collection<TopicSplit> splits) {
    return splits.stream()
        .map(split -> new KafkaPartitionSplit(split.partition(), split.at().nextInKafka()))
        .toList();
  }

  @Override
  public void wakeUp() {
    connector.wakeUp();
  }

  @Override
  public void close() throws Exception {
    connector.close();
  }

  /** Kafka's client creates this by name, and calls it inside each poll that moves a position. */
  public static final class Positions implements ConsumerInterceptor<byte[], byte[]> {
    private @Nullable TopicsSplitReader owner;

    @Override
    public void configure(Map<String, ?> settings) {
      owner = (TopicsSplitReader) settings.get(OWNER);
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> poll) {
      requireNonNull(owner).polled.putAll(Fetched.Polled.in(poll));
      return poll;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void close() {}
  }
}
