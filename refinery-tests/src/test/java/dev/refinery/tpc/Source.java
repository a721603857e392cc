package dev.refinery.tpc;

import com.google.common.collect.Streams;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of a benchmark's tables.
 *
 * @param types the SQL type of each column, in their order
 * @param rows each row's values as text, by column
 */
record Source(
    String name,
    Map<String, String> types,
    List<String> key,
    List<Map<String, @Nullable String>> rows) {
  /** With the first row of each key. */
  Source withRows(List<Map<String, @Nullable String>> others) {
    Map<List<String>, Map<String, @Nullable String>> byKey = new LinkedHashMap<>();
    others.forEach(row -> byKey.putIfAbsent(key.stream().map(row::get).toList(), row));
    return new Source(name, types, key, List.copyOf(byKey.values()));
  }

  Map<String, @Nullable String> row(List<@Nullable String> values) {
    Map<String, @Nullable String> row = new HashMap<>();
    Streams.forEachPair(types.keySet().stream(), values.stream(), row::put);
    return row;
  }

  /** The columns outside the key. */
  List<String> attributes() {
    return types.keySet().stream().filter(column -> !key.contains(column)).toList();
  }

  /** Some queries fail, rightly, on a calendar that contradicts itself. */
  boolean isCalendar() {
    return name.endsWith("_dim");
  }
}
