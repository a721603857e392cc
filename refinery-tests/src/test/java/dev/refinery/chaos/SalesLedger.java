package dev.refinery.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Produces random changes of {@code products} and {@code sales}, and works out in plain Java what
 * the SQL over them must give. A row is its values with {@code |} between them.
 */
final class SalesLedger implements AutoCloseable {
  private static final int PRODUCTS = 30;
  private static final int SALES = 400;

  private record Product(String name, int price) {}

  private record Sale(int product, int quantity) {}

  private final Map<Integer, Product> products = new HashMap<>();
  private final Map<Integer, Sale> sales = new HashMap<>();
  private final Random random = new Random(11);
  private final KafkaProducer<String, String> producer;

  SalesLedger(String broker) throws InterruptedException, ExecutionException {
    Map<String, Object> settings = Map.of("bootstrap.servers", broker);
    try (Admin admin = Admin.create(settings)) {
      admin
          .createTopics(
              List.of(
                  new NewTopic("shop.raw.products", 1, (short) 1),
                  new NewTopic("shop.raw.sales", 2, (short) 1)))
          .all()
          .get();
    }
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  /** Products come and go too, and take their sales in and out of the facts. */
  void change(int times) {
    for (int i = 0; i < times; i++) {
      boolean delete = random.nextInt(5) == 0;
      if (i % 4 == 0) {
        int id = random.nextInt(PRODUCTS);
        Product product = new Product("name " + random.nextInt(1000), 1 + random.nextInt(99));
        products.compute(id, (key, old) -> delete ? null : product);
        send(
            "products",
            id,
            delete
                ? null
                : "\"name\": \"%s\", \"price\": %d".formatted(product.name, product.price));
      } else {
        int id = random.nextInt(SALES);
        Sale sale = new Sale(random.nextInt(PRODUCTS), 1 + random.nextInt(9));
        sales.compute(id, (key, old) -> delete ? null : sale);
        send(
            "sales",
            id,
            delete
                ? null
                : "\"product\": %d, \"quantity\": %d".formatted(sale.product, sale.quantity));
      }
    }
    producer.flush();
  }

  private void send(String source, int id, @Nullable String fields) {
    producer.send(
        new ProducerRecord<>(
            "shop.raw." + source,
            "{\"id\": %d}".formatted(id),
            fields == null ? null : "{\"id\": %d, %s}".formatted(id, fields)));
  }

  /** Each product's id and name, sorted. */
  List<String> products() {
    return products.entrySet().stream()
        .map(product -> product.getKey() + "|" + product.getValue().name)
        .sorted()
        .toList();
  }

  /** The id, product and total of each sale whose product exists, sorted. */
  List<String> facts() {
    List<String> facts = new ArrayList<>();
    sales.forEach(
        (id, sale) -> {
          Product product = products.get(sale.product);
          if (product != null) {
            facts.add(id + "|" + sale.product + "|" + sale.quantity * product.price);
          }
        });
    return facts.stream().sorted().toList();
  }

  @Override
  public void close() {
    producer.close();
  }
}
