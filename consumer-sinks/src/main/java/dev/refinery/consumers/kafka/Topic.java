package dev.refinery.consumers.kafka;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.consumers.destination.DeliveredSnapshot;
import dev.refinery.model.RefineryException;
import dev.refinery.model.stored.KafkaNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * A published topic, as it was when it was looked up. Its note is the committed offsets of a
 * consumer group, so it goes when the topic does, and tells whether anything was written since.
 *
 * @param ends by partition
 */
record Topic(TopicAccess access, Admin admin, String name, String id, List<Long> ends) {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * What the topic's records fold to, up to the offsets that go with this.
   *
   * @param undelivered the ends of its {@link UndeliveredTopic}; absent if it has none
   */
  record Note(
      String topicId,
      String owner,
      AvroRows.Ids schemas,
      DeliveredSnapshot progress,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Long> undelivered) {}

  record Mark(Note note, List<Long> ends) {}

  static Optional<Topic> find(TopicAccess access, Admin admin, String name) {
    try {
      TopicDescription found = await(admin.describeTopics(List.of(name)).allTopicNames()).get(name);
      List<TopicPartition> partitions = partitions(name, requireNonNull(found).partitions().size());
      var ends = admin.listOffsets(Maps.toMap(partitions, partition -> OffsetSpec.latest()));
      return Optional.of(
          new Topic(
              access,
              admin,
              name,
              found.topicId().toString(),
              partitions.stream()
                  .map(each -> await(ends.partitionResult(each)).offset())
                  .toList()));
    } catch (UnknownTopicOrPartitionException e) {
      return Optional.empty();
    }
  }

  /** For a topic that there may never have been a reason to give the right to. */
  static Optional<Topic> findIfPermitted(TopicAccess access, Admin admin, String name) {
    try {
      return find(access, admin, name);
    } catch (TopicAuthorizationException e) {
      return Optional.empty();
    }
  }

  /** With one partition, in which subscribers see all changes in one order. */
  static Topic create(TopicAccess access, Admin admin, String name) {
    Map<String, String> settings =
        Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
            Integer.toString(TopicAccess.MESSAGE_BYTES_MAX));
    NewTopic topic = new NewTopic(name, Optional.of(1), Optional.empty()).configs(settings);
    Stopwatch waited = Stopwatch.createStarted();
    await(admin.createTopics(List.of(topic)).all());
    // Brokers learn of it a moment after the controller.
    while (waited.elapsed().compareTo(TopicAccess.PATIENCE) < 0) {
      Optional<Topic> found = find(access, admin, name);
      if (found.isPresent()) {
        return found.get();
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
    throw new TimeoutException();
  }

  /** With {@code delete} in its policy too, a topic loses the rows that seldom change. */
  Topic requireOnlyCompacted() {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    Config config = await(admin.describeConfigs(List.of(resource)).all()).get(resource);
    if (!TopicConfig.CLEANUP_POLICY_COMPACT.equals(
        requireNonNull(config).get(TopicConfig.CLEANUP_POLICY_CONFIG).value())) {
      throw RefineryException.failed(
          "it exists with another cleanup.policy than compact, so it may be someone else's."
              + " Delete it, set that policy, or rename the table.");
    }
    return this;
  }

  Optional<Mark> mark() {
    Map<TopicPartition, OffsetAndMetadata> offsets =
        await(admin.listConsumerGroupOffsets(group()).partitionsToOffsetAndMetadata());
    List<OffsetAndMetadata> own =
        partitions().stream().map(offsets::get).filter(Objects::nonNull).toList();
    // A commit of offsets can succeed for some partitions only.
    if (own.size() < ends.size()
        || own.stream().map(OffsetAndMetadata::metadata).distinct().count() > 1) {
      return Optional.empty();
    }
    try {
      Note note = JSON.readValue(own.get(0).metadata(), Note.class);
      return Optional.of(new Mark(note, own.stream().map(OffsetAndMetadata::offset).toList()))
          .filter(mark -> id.equals(note.topicId()));
    } catch (JsonProcessingException e) {
      // Resetting the group's offsets with Kafka's tools leaves no note.
      return Optional.empty();
    }
  }

  void mark(Mark mark) {
    String note = JSON.valueToTree(mark.note()).toString();
    Map<TopicPartition, OffsetAndMetadata> offsets =
        Maps.toMap(
            partitions(), each -> new OffsetAndMetadata(mark.ends().get(each.partition()), note));
    await(admin.alterConsumerGroupOffsets(group(), offsets).all());
  }

  /** Gives the records before {@link #ends}. */
  void read(Consumer<ConsumerRecord<byte[], byte[]>> records) {
    List<TopicPartition> open = new ArrayList<>(partitions());
    open.removeIf(partition -> ends.get(partition.partition()) == 0);
    if (open.isEmpty()) {
      return;
    }
    try (KafkaConsumer<byte[], byte[]> consumer = access.consumer()) {
      consumer.assign(open);
      consumer.seekToBeginning(open);
      Stopwatch silence = Stopwatch.createStarted();
      while (!open.isEmpty()) {
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(POLL);
        for (ConsumerRecord<byte[], byte[]> record : polled) {
          if (record.offset() < ends.get(record.partition())) {
            records.accept(record);
          }
        }
        if (!polled.isEmpty()) {
          silence.reset().start();
        } else if (silence.elapsed().compareTo(TopicAccess.PATIENCE) > 0) {
          throw new TimeoutException();
        }
        open.removeIf(
            each -> consumer.position(each, TopicAccess.PATIENCE) >= ends.get(each.partition()));
      }
    }
  }

  /** As Java's producer chooses it. */
  int partitionOf(byte[] key) {
    return BuiltInPartitioner.partitionForKey(key, ends.size());
  }

  void delete() {
    await(admin.deleteTopics(List.of(name)).all());
  }

  Topic upTo(List<Long> offsets) {
    return new Topic(access, admin, name, id, offsets);
  }

  private String group() {
    return KafkaNames.progressGroup(name);
  }

  private List<TopicPartition> partitions() {
    return partitions(name, ends.size());
  }

  private static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(each -> new TopicPartition(topic, each)).toList();
  }

  private static <T> T await(Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
