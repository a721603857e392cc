package dev.refinery.chaos;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Seeded updates and deletes of a fixed set of items, and a tally of what they add up to. */
final class Stock implements AutoCloseable {
  private static final String TOPIC = "depot.raw.items";
  private static final int ITEMS = 60;
  private static final int SHELVES = 5;
  private static final double DELETED_SHARE = 0.2;

  private final Random random;
  private final KafkaProducer<String, String> producer;
  private final Map<Integer, Item> items = new HashMap<>();
  private long records;

  private record Item(long shelf, long qty) {}

  /**
   * Creates the topic, with a record for each item, so that the tables begin at their full size.
   */
  Stock(long seed, String broker) throws ExecutionException, InterruptedException {
    random = new Random(seed);
    Map<String, Object> kafka = Map.of("bootstrap.servers", broker);
    try (Admin admin = Admin.create(kafka)) {
      admin
          .createTopics(List.of(new NewTopic(TOPIC, Optional.of(1), Optional.empty())))
          .all()
          .get();
    }
    producer = new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer());
    for (int id = 0; id < ITEMS; id++) {
      send(id);
    }
  }

  /** Returns how many records the topic then has. */
  long change(int count) throws ExecutionException, InterruptedException {
    for (int i = 0; i < count; i++) {
      send(random.nextInt(ITEMS));
    }
    return records;
  }

  private void send(int id) throws ExecutionException, InterruptedException {
    String value = null;
    if (random.nextDouble() < DELETED_SHARE) {
      items.remove(id);
    } else {
      Item item = new Item(random.nextInt(SHELVES), random.nextInt(1000));
      items.put(id, item);
      value = "{\"id\":" + id + ",\"shelf\":" + item.shelf() + ",\"qty\":" + item.qty() + "}";
    }
    producer.send(new ProducerRecord<>(TOPIC, "{\"id\":" + id + "}", value)).get();
    records++;
  }

  /** A row for each shelf in use: its number, its items and their quantity. */
  List<List<@Nullable Object>> shelves() {
    return items.values().stream()
        .collect(Collectors.groupingBy(Item::shelf, Collectors.summarizingLong(Item::qty)))
        .entrySet()
        .stream()
        .map(
            shelf ->
                List.<@Nullable Object>of(
                    shelf.getKey(), shelf.getValue().getCount(), shelf.getValue().getSum()))
        .toList();
  }

  @Override
  public void close() {
    producer.close();
  }
}
