package dev.refinery.job.kafka;

import dev.refinery.model.Secrets;
import dev.refinery.schemas.registry.RegistryAccess;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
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
    Map<String, Object> all = new HashMap<>();
    all.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000);
    all.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, 5000);
    all.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 200);
    all.putAll(properties);
    all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    // A position that Kafka does not have is a gap to report, never a reason to jump.
    all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return Secrets.in(properties)
        .guard(
            () ->
                new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
  }

  /** The properties can hold secrets. */
  @Override
  public String toString() {
    return "KafkaAccess";
  }
}
