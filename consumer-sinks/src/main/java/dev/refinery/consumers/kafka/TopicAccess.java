package dev.refinery.consumers.kafka;

import dev.refinery.schemas.registry.RegistryAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The settings of Kafka's clients and of the schema registry's, for publishing. */
public record TopicAccess(Map<String, String> kafka, RegistryAccess registry) {
  static final Duration PATIENCE = Duration.ofSeconds(25);

  /** Room for a row that joins two of the largest records. */
  static final int MESSAGE_BYTES_MAX = 16 << 20;

  private static final int SECRET_CHARS_MIN = 4;

  Admin admin() {
    int patience = (int) PATIENCE.toMillis();
    return Admin.create(
        settings(
            Map.of("request.timeout.ms", patience, "default.api.timeout.ms", patience), Map.of()));
  }

  KafkaConsumer<byte[], byte[]> consumer() {
    Map<String, Object> settings =
        settings(
            Map.of("fetch.max.wait.ms", 20, "max.poll.records", 5000),
            Map.of(
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                false,
                "isolation.level",
                "read_uncommitted"));
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  KafkaProducer<byte[], byte[]> producer() {
    Map<String, Object> settings =
        settings(
            Map.of(
                "compression.type",
                "lz4",
                "batch.size",
                256 << 10,
                "max.request.size",
                MESSAGE_BYTES_MAX),
            Map.of("acks", "all", "enable.idempotence", true));
    settings.remove("transactional.id");
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** The user's settings override the defaults, but not what correctness requires. */
  private Map<String, Object> settings(Map<String, ?> defaults, Map<String, ?> required) {
    Map<String, Object> all = new HashMap<>(defaults);
    all.put("retry.backoff.ms", 20);
    all.put("enable.metrics.push", false);
    all.putAll(kafka);
    all.putAll(required);
    return all;
  }

  String redact(String message) {
    String text = message;
    for (Map.Entry<String, String> setting : kafka.entrySet()) {
      if (setting.getValue().length() >= SECRET_CHARS_MIN) {
        text = text.replace(setting.getValue(), "<" + setting.getKey() + ">");
      }
    }
    return text;
  }

  /** The settings can hold secrets. */
  @Override
  public String toString() {
    return "TopicAccess";
  }
}
