package dev.refinery.property;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** A seeded stream of records. Few keys and values make them collide, tie and change back. */
final class Changes {
  private static final int ORDERS = 30;
  private static final int CUSTOMERS = 8;
  private static final int RECORDS_PER_REVISION = 40;
  private static final long FIRST_TIMESTAMP = 1_700_000_000_000L;
  private static final List<Double> MAGNITUDES = List.of(1e-200, 1e-9, 0.1, 1.0, 1e3, 1e17, 1e200);

  private final Random random;
  private final Map<Integer, ObjectNode> lastOrders = new HashMap<>();
  private int count;
  private int fields;

  record Change(
      String source, int partition, long timestamp, @Nullable String key, @Nullable String value) {}

  Changes(long seed) {
    random = new Random(seed);
  }

  Change next() {
    if (count++ == 0) {
      // An array cannot be pinned, so the first record shows its type.
      return new Change("orders", 0, timestamp(), null, "{\"id\":1,\"tags\":[\"gift\"]}");
    }
    int dice = random.nextInt(100);
    if (dice < 65) {
      int id = 1 + random.nextInt(ORDERS);
      return keyed("orders", id, order(id));
    }
    if (dice < 85) {
      int id = 1 + random.nextInt(CUSTOMERS);
      return keyed("customers", id, customer(id));
    }
    return new Change(
        "clicks",
        random.nextInt(Workload.PARTITIONS),
        timestamp(),
        null,
        spoiled(click(), "order_id"));
  }

  void changeFields() {
    fields++;
  }

  private Change keyed(String source, int id, ObjectNode row) {
    if (fields > 0) {
      row.put("field" + fields, id);
    }
    int partition = chance(25) ? random.nextInt(Workload.PARTITIONS) : id % Workload.PARTITIONS;
    if (chance(1)) {
      row.putNull("id");
    }
    String value = chance(12) ? null : spoiled(row, "id");
    return new Change(source, partition, timestamp(), "{\"id\":" + id + "}", value);
  }

  /** The row's JSON, now and then cut short or with a fraction in a column of integers. */
  private String spoiled(ObjectNode row, String integerColumn) {
    if (chance(1)) {
      row.put(integerColumn, 4.5);
    }
    String json = row.toString();
    return chance(1) ? json.substring(0, json.length() - 1) : json;
  }

  /** Coarse, so that partitions tie, and sometimes in the past. */
  private long timestamp() {
    return FIRST_TIMESTAMP + 1000L * (count / 20 - (chance(15) ? random.nextInt(10) : 0));
  }

  private ObjectNode order(int id) {
    ObjectNode last = lastOrders.get(id);
    ObjectNode row;
    if (last != null && chance(40)) {
      row = last.deepCopy();
      if (chance(70)) {
        row.put("customer_id", reference(CUSTOMERS));
      }
    } else {
      row = newOrder(id);
    }
    int lateness = chance(20) ? random.nextInt(5) : 0;
    row.put(
        "revision", chance(8) ? null : Integer.valueOf(count / RECORDS_PER_REVISION - lateness));
    lastOrders.put(id, row.deepCopy());
    return row;
  }

  private ObjectNode newOrder(int id) {
    ObjectNode row = JsonNodeFactory.instance.objectNode().put("id", id);
    row.put("customer_id", reference(CUSTOMERS));
    row.put("parent_id", reference(ORDERS));
    row.put("status", chance(10) ? "void" : word("open", "paid", "sent"));
    row.put("qty", chance(10) ? null : Integer.valueOf(chance(3) ? -1 : random.nextInt(9)));
    row.put("weight", measure());
    if (chance(90)) {
      row.put("price", BigDecimal.valueOf(random.nextInt(200_000) - 20_000, 2));
    }
    if (chance(85)) {
      ArrayNode tags = row.putArray("tags");
      for (int i = random.nextInt(4); i > 0; i--) {
        tags.add(word("gift", "bulk", "rush"));
      }
    }
    return row;
  }

  private ObjectNode customer(int id) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("id", id)
        .put("region", word("north", "south", "west"))
        .put("tier", reference(6));
  }

  private ObjectNode click() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("customer_id", reference(CUSTOMERS))
        .put("order_id", reference(ORDERS))
        .put("page", word("home", "cart", "help"))
        .put("dwell", measure());
  }

  /** Sometimes null, and sometimes one past the last key, which never has a row. */
  private @Nullable Integer reference(int keys) {
    return chance(12) ? null : Integer.valueOf(1 + random.nextInt(keys + 1));
  }

  private @Nullable String word(String... words) {
    return chance(10) ? null : words[random.nextInt(words.length)];
  }

  private @Nullable Double measure() {
    double magnitude = MAGNITUDES.get(random.nextInt(MAGNITUDES.size()));
    int factor = (1 + random.nextInt(7)) * (random.nextBoolean() ? 1 : -1);
    return chance(10) ? null : Double.valueOf(magnitude * factor);
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }
}
