package dev.refinery.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends new orders, and corrections of earlier ones, to the example's topic until it is closed. */
final class SalesLoad implements AutoCloseable {
  static final int FIRST_ORDER = 100_000;

  private final KafkaProducer<String, String> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random(7);
  private final Map<Integer, Integer> quantities = new HashMap<>();
  private final List<Future<RecordMetadata>> receipts = new ArrayList<>();

  SalesLoad(Map<String, String> kafka) {
    producer =
        new KafkaProducer<>(
            new HashMap<String, Object>(kafka), new StringSerializer(), new StringSerializer());
    timer.scheduleWithFixedDelay(this::send, 0, 20, TimeUnit.MILLISECONDS);
  }

  private synchronized void send() {
    int order =
        FIRST_ORDER
            + (quantities.isEmpty() || random.nextBoolean()
                ? quantities.size()
                : random.nextInt(quantities.size()));
    int quantity = 1 + random.nextInt(20);
    quantities.put(order, quantity);
    receipts.add(producer.send(sale(order, quantity, receipts.size())));
  }

  /** A later {@code second} replaces the order's earlier record. */
  static ProducerRecord<String, String> sale(int order, Number quantity, int second) {
    return new ProducerRecord<>(
        "shop.raw.line_items",
        String.valueOf(order),
        """
        {"order_id": %d, "line": 1, "sold_at": "2025-07-01T10:00:00", "customer_id": 101,
         "product_id": %d, "quantity": %s, "price": 2.50, "status": "sold", "updated_at": "%s"}
        """
            .formatted(
                order,
                1 + order % 12,
                quantity,
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                    LocalDateTime.of(2025, 7, 2, 0, 0).plusSeconds(second))));
  }

  synchronized int orders() {
    return quantities.size();
  }

  synchronized int items() {
    return quantities.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Returns once Kafka has all that was sent. */
  @Override
  public void close() throws Exception {
    timer.shutdown();
    assertThat(timer.awaitTermination(5, TimeUnit.MINUTES)).isTrue();
    producer.close();
    for (Future<RecordMetadata> receipt : receipts) {
      receipt.get();
    }
  }
}
