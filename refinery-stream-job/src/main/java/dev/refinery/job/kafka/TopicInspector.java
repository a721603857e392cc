package dev.refinery.job.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Lists;
import com.google.common.collect.Table;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.model.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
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
    return requireNonNull(extents(List.of(source), read).get(source.name()));
  }

  /** The same by source, in as few requests. */
  Map<String, TopicExtent> extents(List<Source> sources, Offsets read) {
    Map<String, TopicDescription> topics = describe(Lists.transform(sources, Source::topic));
    Table<String, Integer, Long> firsts = offsets(topics.values(), OffsetSpec.earliest());
    Table<String, Integer, Long> ends = offsets(topics.values(), OffsetSpec.latest());
    Map<String, TopicExtent> extents = new HashMap<>();
    for (Source source : sources) {
      String topic = source.topic();
      extents.put(
          source.name(),
          extent(
              source,
              read.of(source.name()),
              requireNonNull(topics.get(topic)).topicId().toString(),
              new TreeMap<>(firsts.row(topic)),
              new TreeMap<>(ends.row(topic))));
    }
    return extents;
  }

  private static TopicExtent extent(
      Source source, Offsets read, String id, Map<Integer, Long> firsts, Map<Integer, Long> ends) {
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
    return requireNonNull(cleanings(List.of(topic)).get(topic));
  }

  Map<String, Cleaning> cleanings(Collection<String> topics) {
    Map<String, Cleaning> all = new HashMap<>();
    admin
        .describeConfigs(
            topics.stream()
                .distinct()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList())
        .values()
        .forEach((topic, settings) -> all.put(topic.name(), cleaning(topic.name(), settings)));
    return all;
  }

  private static Cleaning cleaning(String topic, KafkaFuture<Config> settings) {
    try {
      return Cleaning.of(await(settings, topic));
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

  /** Throws if one of these offsets is in a topic whose name another has now. */
  public void requireSame(List<PartitionOffset> offsets) {
    Map<String, TopicDescription> topics =
        describe(Lists.transform(offsets, PartitionOffset::topic));
    for (PartitionOffset at : offsets) {
      if (!requireNonNull(topics.get(at.topic())).topicId().toString().equals(at.topicId())) {
        throw new PlanOutdated(PlanOutdated.Cause.TOPIC_REPLACED, at.topic());
      }
    }
  }

  private Map<String, TopicDescription> describe(Collection<String> topics) {
    Map<String, TopicDescription> all = new HashMap<>();
    admin
        .describeTopics(Set.copyOf(topics))
        .topicNameValues()
        .forEach((topic, answer) -> all.put(topic, await(answer, topic)));
    return all;
  }

  private Table<String, Integer, Long> offsets(
      Collection<TopicDescription> topics, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    topics.forEach(
        topic ->
            topic
                .partitions()
                .forEach(p -> request.put(new TopicPartition(topic.name(), p.partition()), which)));
    ListOffsetsResult answers =
        admin.listOffsets(request, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
    Table<String, Integer, Long> offsets = HashBasedTable.create();
    request
        .keySet()
        .forEach(
            at ->
                offsets.put(
                    at.topic(),
                    at.partition(),
                    await(answers.partitionResult(at), at.topic()).offset()));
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
