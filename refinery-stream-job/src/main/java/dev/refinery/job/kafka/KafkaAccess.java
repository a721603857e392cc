package dev.refinery.job.kafka;

import dev.refinery.model.Secrets;
import dev.refinery.schemas.registry.RegistryAccess;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The settings of Kafka's client and of its schema registry's, which travel with a job to its
 * tasks.
 */
public record KafkaAccess(Map<String, String> properties, RegistryAccess registry)
    implements Serializable {

  Admin admin() {
    return Secrets.in(properties).guard(() -> Admin.create(new HashMap<>(properties)));
  }

  KafkaConsumer<byte[], byte[]> consumer() {
    return withConsumerSettings(Duration.ofMillis(200), KafkaConsumer::new);
  }

  /** Makes something that has a consumer of bytes, whose requests wait this long for a record. */
  <T> T withConsumerSettings(Duration fetchWait, Function<Map<String, Object>, T> make) {
    Map<String, Object> all = new HashMap<>();
    all.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000);
    all.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, 5000);
    all.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) fetchWait.toMillis());
    all.putAll(properties);
    all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    // A position that Kafka does not have is a gap to report, never a reason to jump.
    all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    all.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    all.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    return Secrets.in(properties).guard(() -> make.apply(all));
  }

  /** The properties can hold secrets. */
  @Override
  public String toString() {
    return "KafkaAccess";
  }
}
