package dev.refinery.consumers.destination;

import static java.util.stream.Collectors.joining;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.refinery.rows.RowValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares two bags of rows, holding only one bucket's rows in memory. */
public final class RowComparison {
  private static final int BUCKETS = 1 << 16;

  /** Rows as text, in any order, which are the same each time that they are read. */
  public interface Rows<E extends Exception> {
    void forEach(Consumer<List<@Nullable String>> rows) throws E;
  }

  private final FollowedTable table;
  private final List<String> columns;
  private final List<Integer> key;

  /** A row of a table without a key is named by all its columns. */
  public RowComparison(FollowedTable table, List<String> columns) {
    this.table = table;
    this.columns = columns;
    boolean keyed = !table.key().isEmpty() && columns.containsAll(table.key());
    key = (keyed ? table.key() : columns).stream().map(columns::indexOf).toList();
  }

  /** A line that names one row that is missing, surplus or changed. */
  public <E extends Exception> Optional<String> difference(Rows<E> expected, Rows<E> actual)
      throws E {
    long[] sums = new long[BUCKETS];
    expected.forEach(row -> sums[bucket(row)] += hash(row).asLong());
    actual.forEach(row -> sums[bucket(row)] -= hash(row).asLong());
    int differing = IntStream.range(0, BUCKETS).filter(i -> sums[i] != 0).findFirst().orElse(-1);
    if (differing < 0) {
      return Optional.empty();
    }
    Map<List<@Nullable String>, Long> unmatched = new LinkedHashMap<>();
    expected.forEach(counter(differing, 1, unmatched));
    actual.forEach(counter(differing, -1, unmatched));
    String where = unmatched.keySet().stream().findFirst().map(this::describe).orElse("");
    return Optional.of(table.name() + " differs" + where);
  }

  private Consumer<List<@Nullable String>> counter(
      int bucket, long sign, Map<List<@Nullable String>, Long> counts) {
    return row -> {
      if (bucket(row) == bucket && counts.merge(row, sign, Long::sum) == 0) {
        counts.remove(row);
      }
    };
  }

  private String describe(List<@Nullable String> row) {
    return key.stream()
        .map(i -> columns.get(i) + " = " + Objects.requireNonNullElse(cell(row, i), "NULL"))
        .collect(joining(", ", " at (", ")"))
        .replace("\r", "\\r")
        .replace("\n", "\\n");
  }

  private int bucket(List<@Nullable String> row) {
    List<@Nullable String> values = new ArrayList<>(key.size());
    key.forEach(i -> values.add(cell(row, i)));
    return Math.floorMod(hash(values).asLong(), BUCKETS);
  }

  /** A damaged file can have a row that is too short. */
  private static @Nullable String cell(List<@Nullable String> row, int index) {
    return index < row.size() ? row.get(index) : null;
  }

  public static List<@Nullable String> texts(List<? extends @Nullable Object> values) {
    List<@Nullable String> texts = new ArrayList<>(values.size());
    for (Object value : values) {
      texts.add(value == null ? null : RowValues.toText(value));
    }
    return texts;
  }

  public static HashCode hash(List<@Nullable String> values) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (String value : values) {
      if (value == null) {
        hasher.putInt(-1);
      } else {
        hasher.putInt(value.length()).putUnencodedChars(value);
      }
    }
    return hasher.hash();
  }
}
