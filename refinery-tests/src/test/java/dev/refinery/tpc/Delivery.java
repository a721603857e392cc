package dev.refinery.tpc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Changes to a source, at most one for each key. */
record Delivery(
    Source source,
    List<Map<String, @Nullable String>> written,
    List<Map<String, @Nullable String>> deleted) {
  /** A round inserts one row in so many, deletes as many, and updates as many and one more. */
  private static final int ONE_IN = 40;

  /** The load, and then each round. */
  static List<Delivery> of(Source source, int rounds, Random random) {
    List<Map<String, @Nullable String>> rows = new ArrayList<>(source.rows());
    int count = rows.size() / ONE_IN;
    Collections.shuffle(rows, random);
    List<Map<String, @Nullable String>> later = take(rows, count * rounds);
    List<Delivery> deliveries =
        new ArrayList<>(List.of(new Delivery(source, List.copyOf(rows), List.of())));
    for (int round = 0; round < rounds; round++) {
      Collections.shuffle(rows, random);
      List<Map<String, @Nullable String>> deleted = take(rows, count);
      List<Map<String, @Nullable String>> written = take(rows, source.isCalendar() ? 0 : count + 1);
      written.replaceAll(row -> updated(source, row, random));
      written.addAll(take(later, count));
      rows.addAll(written);
      deliveries.add(new Delivery(source, written, deleted));
    }
    return deliveries;
  }

  private static <T> List<T> take(List<T> from, int count) {
    List<T> taken = new ArrayList<>(from.subList(0, count));
    from.subList(0, count).clear();
    return taken;
  }

  /** With about a third of its attributes from another row. */
  private static Map<String, @Nullable String> updated(
      Source source, Map<String, @Nullable String> row, Random random) {
    Map<String, @Nullable String> other = source.rows().get(random.nextInt(source.rows().size()));
    Map<String, @Nullable String> updated = new HashMap<>(row);
    source.attributes().stream()
        .filter(column -> random.nextInt(3) == 0)
        .forEach(column -> updated.put(column, other.get(column)));
    return updated;
  }
}
