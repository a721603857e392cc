package dev.refinery.job.kafka;

import com.google.common.base.Stopwatch;
import dev.refinery.lake.Offsets;
import dev.refinery.model.stored.KafkaNames;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies phase 1's committed offsets to a consumer group, for the usual lag tools. Refinery never
 * reads them, so nothing waits for this, and a failure costs nothing else.
 */
public final class GroupOffsets implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GroupOffsets.class);

  /** Kafka expires the offsets of a group without members, so an idle job repeats them. */
  private static final Duration REPEAT = Duration.ofHours(1);

  private static final Duration LAST_WAIT = Duration.ofSeconds(3);

  private final KafkaAccess kafka;
  private final String group;
  private final Stopwatch sinceSent = Stopwatch.createStarted();
  private @Nullable Admin admin;
  private Offsets sent = Offsets.NONE;

  public GroupOffsets(KafkaAccess kafka, String project) {
    this.kafka = kafka;
    group = KafkaNames.lagGroup(project);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome is only logged.
  public void commit(Offsets offsets) {
    if (offsets.equals(sent) && sinceSent.elapsed().compareTo(REPEAT) < 0) {
      return;
    }
    sent = offsets;
    sinceSent.reset().start();
    // Of two sources on one topic, the one that is behind counts.
    Map<TopicPartition, OffsetAndMetadata> byPartition =
        offsets.partitions().stream()
            .collect(
                Collectors.toMap(
                    at -> new TopicPartition(at.topic(), at.partition()),
                    at -> new OffsetAndMetadata(at.nextInKafka()),
                    BinaryOperator.minBy(Comparator.comparingLong(OffsetAndMetadata::offset))));
    admin = admin == null ? kafka.admin() : admin;
    admin
        .alterConsumerGroupOffsets(group, byPartition)
        .all()
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                LOG.debug("The offsets of the group {} were not set", group, failure);
              }
            });
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(LAST_WAIT);
    }
  }
}
