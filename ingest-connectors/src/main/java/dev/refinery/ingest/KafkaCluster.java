package dev.refinery.ingest;

import com.google.common.base.Throwables;
import dev.refinery.model.RefineryException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;

/** How to reach the project's Kafka, and how to say that it failed. */
public final class KafkaCluster {
  static final Duration PATIENCE = Duration.ofSeconds(25);
  private static final int SECRET_CHARS_MIN = 4;

  private final Map<String, String> settings;

  public KafkaCluster(Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
  }

  /** The user's settings override the defaults, but not what correctness requires. */
  Map<String, Object> clientSettings(Map<String, ?> defaults, Map<String, ?> required) {
    Map<String, Object> all = new HashMap<>(defaults);
    // A new topic or coordinator is ready within milliseconds.
    all.put("retry.backoff.ms", 20);
    all.put("enable.metrics.push", false);
    all.putAll(settings);
    all.putAll(required);
    return all;
  }

  /** {@code action} continues "Cannot ...". The settings' values are left out: some are secrets. */
  public RefineryException failure(String action, Exception error) {
    Throwable cause = Throwables.getRootCause(error);
    String reason;
    if (cause instanceof TimeoutException) {
      reason =
          "Kafka did not answer in time. Check that the broker is running, and the profile's"
              + " bootstrap.servers and security settings.";
    } else if (cause instanceof ProducerFencedException) {
      reason = "another run of this project is writing its topics. Keep one running.";
    } else {
      reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        if (setting.getValue().length() >= SECRET_CHARS_MIN) {
          reason = reason.replace(setting.getValue(), "<" + setting.getKey() + ">");
        }
      }
    }
    String message = "Cannot " + action + ": " + reason;
    return cause instanceof RetriableException
        ? RefineryException.unavailable(message, error)
        : RefineryException.failed(message, error);
  }
}
