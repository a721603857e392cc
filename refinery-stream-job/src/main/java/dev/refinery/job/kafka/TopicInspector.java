package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks the cluster about topics. */
public final class TopicInspector implements AutoCloseable {
  private final Admin admin;

  public TopicInspector(KafkaAccess kafka) {
    admin = kafka.admin();
  }

  /** Compares the source's topic with the offsets that have been read. */
  public TopicExtent extent(Source source, Offsets read) {
    TopicDescription topic = describe(source.topic());
    String id = topic.topicId().toString();
    Map<Integer, Long> firsts = offsets(topic, OffsetSpec.earliest());
    Map<Integer, Long> ends = offsets(topic, OffsetSpec.latest());
    List<PartitionOffset> start = new ArrayList<>();
    List<PartitionOffset> end = new ArrayList<>();
    List<Gap> gaps = new ArrayList<>();
    // A replaced topic can have fewer partitions. The others stay in the accounts, as empty ones.
    for (PartitionOffset offset : read.of(source.name()).partitions()) {
      firsts.putIfAbsent(offset.partition(), 0L);
      ends.putIfAbsent(offset.partition(), 0L);
    }
    firsts.forEach(
        (partition, first) -> {
          long last = requireNonNull(ends.get(partition));
          PartitionOffset fresh = PartitionOffset.unread(source, id, partition, first);
          Optional<PartitionOffset> known = read.find(source.name(), partition);
          // A partition that was added to a topic in use must be read from its very first offset.
          if (known.isEmpty() && !read.of(source.name()).partitions().isEmpty()) {
            known = Optional.of(PartitionOffset.unread(source, id, partition, 0));
          }
          Optional<Gap> gap = known.flatMap(offset -> gap(offset, fresh, last));
          gap.ifPresent(gaps::add);
          PartitionOffset from = gap.map(Gap::resumed).orElse(known.orElse(fresh));
          start.add(from);
          end.add(from.advancedTo(last + from.shift(), from.maxTimestamp(), from.records()));
        });
    return new TopicExtent(new Offsets(start), new Offsets(end), gaps);
  }

  static Optional<Gap> gap(PartitionOffset known, PartitionOffset fresh, long end) {
    long next = known.nextInKafka();
    long first = fresh.nextOffset();
    if (!known.topicId().equals(fresh.topicId()) || end < next) {
      PartitionOffset shifted =
          new PartitionOffset(
              fresh.source(),
              fresh.topic(),
              fresh.topicId(),
              fresh.partition(),
              known.nextOffset() + first,
              known.nextOffset(),
              known.maxTimestamp(),
              known.records());
      String cause =
          "the topic was replaced or cut short %s, so whatever it held from offset %d on is gone"
              .formatted(
                  next == 0
                      ? "before any of it was read"
                      : "after offsets 0 to %d of %s were read".formatted(next - 1, known.topic()),
                  next);
      return Optional.of(new Gap(known.nextOffset(), shifted, cause));
    }
    if (first > next) {
      return Optional.of(
          new Gap(
              known.nextOffset(),
              known.advancedTo(first + known.shift(), known.maxTimestamp(), known.records()),
              "Kafka deleted offsets %d to %d before they were read".formatted(next, first - 1)));
    }
    return Optional.empty();
  }

  public boolean exists(String topic) {
    return await(admin.listTopics().names(), topic).contains(topic);
  }

  Cleaning cleaning(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try {
      return Cleaning.of(
          requireNonNull(
              await(admin.describeConfigs(List.of(resource)).all(), topic).get(resource)));
    } catch (KafkaException e) {
      // Reading a topic takes no right to its settings.
      if (e.getCause() instanceof AuthorizationException) {
        return Cleaning.UNKNOWN;
      }
      throw e;
    }
  }

  static PlanOutdated gone(String topic) {
    return new PlanOutdated(PlanOutdated.Cause.TOPIC_GONE, topic);
  }

  String topicId(String topic) {
    return describe(topic).topicId().toString();
  }

  private TopicDescription describe(String topic) {
    return requireNonNull(
        await(admin.describeTopics(List.of(topic)).allTopicNames(), topic).get(topic));
  }

  private Map<Integer, Long> offsets(TopicDescription topic, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    topic
        .partitions()
        .forEach(p -> request.put(new TopicPartition(topic.name(), p.partition()), which));
    Map<Integer, Long> offsets = new TreeMap<>();
    await(
            admin.listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all(),
            topic.name())
        .forEach((partition, info) -> offsets.put(partition.partition(), info.offset()));
    return offsets;
  }

  private static <T> T await(KafkaFuture<T> answer, String topic) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        throw gone(topic);
      }
      throw new KafkaException("Kafka did not describe the topic " + topic, e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
