package dev.refinery.bench.workload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The rows of one table of the project {@code operators}, their changes, and the right result. */
public final class OneGroup {
  private static final int TOP = 10;
  private static final int SALES = 1_000;
  private static final int VALUES = 1_000_000_000;

  /** Each is named after its table. */
  public enum Operator {
    TOP_N("bids"),
    LAGGED("visits"),
    RUNNING_SUM("payments"),
    RANGE_JOIN("sales");

    private final String topic;

    Operator(String topic) {
      this.topic = topic;
    }
  }

  public static final List<String> TOPICS =
      List.of("bids", "visits", "payments", "sales", "prices");

  private final Operator operator;
  private final int size;
  private final SplittableRandom random = new SplittableRandom(1);

  /** Each row's {@code n}, by its id. */
  private final List<Long> values = new ArrayList<>();

  private long changes;

  /** Sends the first rows. For the join, {@code size} is that of the history. */
  public OneGroup(Operator operator, int size, Consumer<Event> send) {
    this.operator = operator;
    this.size = size;
    boolean joins = operator == Operator.RANGE_JOIN;
    for (int id = 0; joins && id < size; id++) {
      send.accept(event("prices", "1", id, priceAt(id)));
    }
    while (values.size() < (joins ? SALES : size)) {
      send.accept(add());
    }
  }

  /**
   * A sum gets a row at its end, and a join a sale. Otherwise a row moves, each tenth to the top.
   */
  public Event nextChange() {
    if (operator == Operator.RUNNING_SUM || operator == Operator.RANGE_JOIN) {
      return add();
    }
    int id = random.nextInt(size);
    values.set(id, ++changes % TOP == 0 ? VALUES + changes : random.nextLong(VALUES));
    return eventOf(id);
  }

  private Event add() {
    values.add(random.nextLong(operator == Operator.RANGE_JOIN ? size : VALUES));
    return eventOf(values.size() - 1);
  }

  private Event eventOf(int id) {
    return event(operator.topic, Integer.toString(id), id, values.get(id));
  }

  private static Event event(String topic, String key, int id, long value) {
    return new Event(topic, key, "{\"id\":" + id + ",\"grp\":1,\"n\":" + value + "}");
  }

  private static long priceAt(long time) {
    return 7 * time + 3;
  }

  /** The sum of {@link #hash} over the rows that the table should have. */
  public long checksum() {
    Comparator<Integer> byValue = Comparator.comparing(values::get);
    List<Integer> ids = new ArrayList<>(IntStream.range(0, values.size()).boxed().toList());
    if (operator == Operator.TOP_N || operator == Operator.LAGGED) {
      ids.sort(operator == Operator.TOP_N ? byValue.reversed() : byValue);
    }
    long checksum = 0;
    long before = 0;
    long total = 0;
    for (int id : operator == Operator.TOP_N ? ids.subList(0, TOP) : ids) {
      long value = values.get(id);
      total += value;
      checksum +=
          hash(
              id,
              switch (operator) {
                case TOP_N -> value;
                case LAGGED -> before;
                case RUNNING_SUM -> total;
                case RANGE_JOIN -> priceAt(value);
              });
      before = id;
    }
    return checksum;
  }

  public static long hash(long id, long value) {
    return new SplittableRandom(id * VALUES + value).nextLong();
  }
}
