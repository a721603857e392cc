package dev.refinery.chaos;

import dev.refinery.property.Produced;
import dev.refinery.property.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * The workload's records as a plain consumer reads them back. The producer's receipts would not do:
 * a record that it sends again after a broker's death may be in the topic twice.
 */
final class TopicLog implements AutoCloseable {
  private final KafkaConsumer<String, String> consumer;
  private final Map<String, String> sources = new HashMap<>();
  private final List<Produced> log = new ArrayList<>();

  TopicLog(String broker) {
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                broker,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50,
                "default.api.timeout.ms",
                180_000),
            new StringDeserializer(),
            new StringDeserializer());
    List<TopicPartition> partitions = new ArrayList<>();
    for (String source : Workload.SOURCES) {
      sources.put(Workload.topic(source), source);
      for (int partition = 0; partition < Workload.PARTITIONS; partition++) {
        partitions.add(new TopicPartition(Workload.topic(source), partition));
      }
    }
    consumer.assign(partitions);
  }

  /** Every record that the broker has now. Waits out a restart. */
  synchronized List<Produced> read() {
    Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
    while (ends.entrySet().stream()
        .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
      for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(200))) {
        log.add(
            new Produced(
                Objects.requireNonNull(sources.get(record.topic())),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value()));
      }
    }
    return List.copyOf(log);
  }

  @Override
  public synchronized void close() {
    consumer.close();
  }
}
