package dev.refinery.batch.test;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import dev.refinery.rows.RowValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a test expects, each with the columns that it names.
 *
 * @param key for each of its columns, the names on the way to it; empty if the table has none
 */
record ExpectedRows(
    RowType columns, List<List<String>> key, List<Map<String, @Nullable Object>> rows) {
  /** So that 0.1 + 0.2 is 0.3. */
  private static final double RELATIVE_TOLERANCE = 1e-12;

  private static final int UNMATCHED = -1;

  /** A line for each row that is changed, missing or unexpected, and each key that repeats. */
  List<String> differences(List<Map<String, @Nullable Object>> found) {
    List<Map<String, @Nullable Object>> actual =
        found.stream().sorted(Comparator.comparing(ExpectedRows::show)).toList();
    int[] partners = new int[actual.size()];
    Arrays.fill(partners, UNMATCHED);
    List<Map<String, @Nullable Object>> missing = new ArrayList<>();
    for (int row = 0; row < rows.size(); row++) {
      if (!pair(row, actual, partners, new BitSet())) {
        missing.add(rows.get(row));
      }
    }
    List<Map<String, @Nullable Object>> unexpected = new ArrayList<>();
    for (int row = 0; row < partners.length; row++) {
      if (partners[row] == UNMATCHED) {
        unexpected.add(actual.get(row));
      }
    }
    List<String> lines = new ArrayList<>(repeatedKeys(actual));
    for (Map<String, @Nullable Object> row : missing) {
      int same = Iterables.indexOf(unexpected, other -> hasKeyOf(row, other));
      if (same < 0) {
        lines.add(line("missing", show(row)));
      } else {
        lines.addAll(changes(row, unexpected.remove(same)));
      }
    }
    unexpected.forEach(row -> lines.add(line("unexpected", show(compared(row)))));
    return lines;
  }

  /** A row that names few columns can match several, so an earlier one may have to make way. */
  private boolean pair(
      int row, List<Map<String, @Nullable Object>> actual, int[] partners, BitSet tried) {
    for (boolean free : new boolean[] {true, false}) {
      for (int other = 0; other < partners.length; other++) {
        if ((partners[other] == UNMATCHED) == free
            && !tried.get(other)
            && matches(columns, rows.get(row), actual.get(other))) {
          tried.set(other);
          if (free || pair(partners[other], actual, partners, tried)) {
            partners[other] = row;
            return true;
          }
        }
      }
    }
    return false;
  }

  private List<String> repeatedKeys(List<Map<String, @Nullable Object>> actual) {
    Multiset<String> keys = LinkedHashMultiset.create();
    actual.stream().filter(row -> !key.isEmpty()).forEach(row -> keys.add(show(keyOf(row))));
    return keys.entrySet().stream()
        .filter(each -> each.getCount() > 1)
        .map(
            each ->
                line(
                    "repeated",
                    "%s: %d rows have this key, which would stop a run"
                        .formatted(each.getElement(), each.getCount())))
        .toList();
  }

  private boolean hasKeyOf(
      Map<String, @Nullable Object> expected, Map<String, @Nullable Object> actual) {
    return !key.isEmpty()
        && key.stream()
            .allMatch(
                path ->
                    expected.containsKey(path.get(0))
                        && matches(typeAt(path), at(expected, path), at(actual, path)));
  }

  private List<String> changes(
      Map<String, @Nullable Object> expected, Map<String, @Nullable Object> actual) {
    return expected.keySet().stream()
        .filter(name -> !matches(typeAt(List.of(name)), expected.get(name), actual.get(name)))
        .map(
            name ->
                line(
                    "changed",
                    "%s: %s is %s, expected %s"
                        .formatted(
                            show(keyOf(actual)),
                            name,
                            show(actual.get(name)),
                            show(expected.get(name)))))
        .toList();
  }

  /** The key and the columns that the test names; where it names none, all that have a value. */
  private Map<String, @Nullable Object> compared(Map<String, @Nullable Object> row) {
    Set<String> names = new HashSet<>();
    rows.forEach(each -> names.addAll(each.keySet()));
    if (names.isEmpty()) {
      return Maps.filterKeys(row, name -> row.get(name) != null && !GivenColumns.isPosition(name));
    }
    key.forEach(path -> names.add(path.get(0)));
    return Maps.filterKeys(row, names::contains);
  }

  private Map<String, @Nullable Object> keyOf(Map<String, @Nullable Object> row) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    key.forEach(path -> values.put(String.join(".", path), at(row, path)));
    return values;
  }

  static @Nullable Object at(Map<String, @Nullable Object> row, List<String> path) {
    Object value = row;
    for (String name : path) {
      value = value instanceof Map<?, ?> fields ? fields.get(name) : null;
    }
    return value;
  }

  private LogicalType typeAt(List<String> path) {
    LogicalType type = columns;
    for (String name : path) {
      type = type.getChildren().get(((RowType) type).getFieldIndex(name));
    }
    return type;
  }

  private static boolean matches(
      LogicalType type, @Nullable Object expected, @Nullable Object actual) {
    if (expected instanceof Map<?, ?> wanted && actual instanceof Map<?, ?> found) {
      if (type instanceof MapType map) {
        return wanted.keySet().equals(found.keySet())
            && wanted.keySet().stream()
                .allMatch(name -> matches(map.getValueType(), wanted.get(name), found.get(name)));
      }
      return ((RowType) type)
          .getFields().stream()
              .filter(field -> wanted.containsKey(field.getName()))
              .allMatch(
                  it -> matches(it.getType(), wanted.get(it.getName()), found.get(it.getName())));
    } else if (expected instanceof List<?> wanted && actual instanceof List<?> found) {
      return wanted.size() == found.size()
          && IntStream.range(0, wanted.size())
              .allMatch(i -> matches(type.getChildren().get(0), wanted.get(i), found.get(i)));
    } else if (expected instanceof BigDecimal wanted && actual != null) {
      return wanted.compareTo(new BigDecimal(actual.toString())) == 0;
    } else if (expected instanceof Double wanted
        && actual instanceof Double found
        && Double.isFinite(wanted)) {
      return Math.abs(wanted - found) <= RELATIVE_TOLERANCE * Math.abs(wanted);
    }
    return Objects.deepEquals(expected, actual);
  }

  static String line(String kind, String text) {
    return Strings.padEnd(kind, "unexpected  ".length(), ' ') + text;
  }

  /** As YAML, so that it can be pasted into the test. */
  static String show(@Nullable Object value) {
    if (value instanceof Map<?, ?> fields) {
      return fields.entrySet().stream()
          .map(
              field -> {
                String name = RowValues.toText(requireNonNull(field.getKey()));
                return (name.matches("[\\w.]+") ? name : show(name))
                    + ": "
                    + show(field.getValue());
              })
          .collect(joining(", ", "{", "}"));
    } else if (value instanceof List<?> items) {
      return items.stream().map(ExpectedRows::show).collect(joining(", ", "[", "]"));
    }
    return RowValues.toJson(value).toString();
  }
}
