package dev.refinery.consumers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.consumers.destination.Undelivered;
import dev.refinery.model.RefineryException;
import dev.refinery.model.stored.KafkaNames;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The compacted topic, beside a published one, that lists the rows that were too large for it. It
 * is created for the first such row.
 */
final class UndeliveredTopic {
  private final Topic published;
  private final String owner;
  private final String name;
  private @Nullable Topic topic;

  UndeliveredTopic(Topic published, String owner) {
    this.published = published;
    this.owner = owner;
    name = KafkaNames.undeliveredTopic(published.name());
    // Only a table with such a row needs the right, and creating the topic then says so.
    topic = Topic.findIfPermitted(published.access(), published.admin(), name).orElse(null);
  }

  /** Null while there is no such topic. */
  @Nullable List<Long> ends() {
    return topic == null ? null : topic.ends();
  }

  /** The list as it was at these {@link #ends}. */
  Undelivered read(@Nullable List<Long> ends) {
    Map<String, String> reasons = new HashMap<>();
    if (topic != null && ends != null) {
      topic
          .upTo(ends)
          .read(
              record -> {
                if (!TopicWriter.wrote(owner, record)) {
                  throw RefineryException.failed(
                      "someone else has written to %s. Delete that topic.".formatted(name));
                }
                reasons.compute(
                    new String(record.key(), UTF_8),
                    (key, old) ->
                        record.value() == null ? null : new String(record.value(), UTF_8));
              });
    }
    return new Undelivered(reasons);
  }

  /** Returns the {@link #ends} after it. */
  @Nullable List<Long> save(Undelivered list) {
    Map<Bytes, byte @Nullable []> changes = new LinkedHashMap<>();
    list.saveTo(
        (key, reason) ->
            changes.put(
                Bytes.wrap(key.getBytes(UTF_8)), reason == null ? null : reason.getBytes(UTF_8)));
    if (changes.isEmpty()) {
      return ends();
    }
    Topic target =
        topic != null ? topic : Topic.create(published.access(), published.admin(), name);
    try (TopicWriter writer = new TopicWriter(target, owner)) {
      changes.forEach(writer::write);
      return writer.flush();
    }
  }

  Optional<String> report(Undelivered list, String table) {
    return list.report(table, "the topic " + name);
  }
}
