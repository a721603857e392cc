package dev.refinery.job.kafka;

import com.google.common.collect.Comparators;
import java.io.Serializable;
import java.time.Duration;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;

/**
 * What a topic's settings let Kafka remove.
 *
 * @param deleteRetention for how long after it was written a tombstone is sure to stay
 */
record Cleaning(boolean compacts, Duration deleteRetention) implements Serializable {
  private static final Duration KAFKAS_DEFAULT = Duration.ofDays(1);

  /** For a topic whose settings Refinery may not see. */
  static final Cleaning UNKNOWN = new Cleaning(true, KAFKAS_DEFAULT);

  static Cleaning of(Config topic) {
    ConfigEntry policy = topic.get(TopicConfig.CLEANUP_POLICY_CONFIG);
    ConfigEntry retention = topic.get(TopicConfig.DELETE_RETENTION_MS_CONFIG);
    return policy == null
        ? UNKNOWN
        : new Cleaning(
            policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT),
            retention == null
                ? KAFKAS_DEFAULT
                : Duration.ofMillis(Long.parseLong(retention.value())));
  }

  /**
   * How far behind a reader surely misses no tombstone. It leaves room for producers' clocks, and
   * for a setting that was raised only after a loss.
   */
  Duration safeLag() {
    return Comparators.min(deleteRetention, KAFKAS_DEFAULT).dividedBy(2);
  }
}
