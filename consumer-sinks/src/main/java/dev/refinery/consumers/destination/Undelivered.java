package dev.refinery.consumers.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that a destination cannot hold, by key. It has no copy of them, and keeps
 * this list beside its progress. Keys come as JSON, which is only worked out if the list has any.
 */
public final class Undelivered {
  private static final int KEY_CHARS_MAX = 200;
  private static final int REASON_CHARS_MAX = 300;
  private static final int SHOWN_MAX = 5;

  private final Map<String, String> stored;
  private final SortedMap<String, String> reasons;
  private final Set<String> found = new HashSet<>();

  /** Stores a change to the list. A null reason takes the key off it. */
  public interface Store<E extends Exception> {
    void put(String key, @Nullable String reason) throws E;
  }

  public Undelivered(Map<String, String> stored) {
    this.stored = stored;
    reasons = new TreeMap<>(stored);
  }

  public void add(String key, String reason) {
    reasons.put(spelling(key), Ascii.truncate(reason, REASON_CHARS_MAX, "..."));
  }

  /** Returns whether it was listed. */
  public boolean remove(Supplier<String> key) {
    return !reasons.isEmpty() && reasons.remove(spelling(key.get())) != null;
  }

  public void clear() {
    reasons.clear();
  }

  public <E extends Exception> void saveTo(Store<E> store) throws E {
    for (String key : Sets.union(stored.keySet(), reasons.keySet())) {
      String reason = reasons.get(key);
      if (reason == null || !reason.equals(stored.get(key))) {
        store.put(key, reason);
      }
    }
  }

  /** For a comparison, which asks this of each row of the table, and then for {@link #stale}. */
  public boolean excuses(Supplier<String> key) {
    if (reasons.isEmpty()) {
      return false;
    }
    String spelt = spelling(key.get());
    boolean listed = reasons.containsKey(spelt);
    if (listed) {
      found.add(spelt);
    }
    return listed;
  }

  /** A line that names a listed key which the table does not have. */
  public Optional<String> stale(String table) {
    return Sets.difference(reasons.keySet(), found).stream()
        .findFirst()
        .map(key -> "%s has no row %s, which is listed as undelivered".formatted(table, key));
  }

  /** Empty when every row is delivered. */
  public Optional<String> report(String table, String place) {
    int count = reasons.size();
    if (count == 0) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            Locale.ROOT,
            "%s lacks %,d %s that it cannot hold, listed in %s: %s%s.",
            table,
            count,
            count == 1 ? "row" : "rows",
            place,
            reasons.entrySet().stream()
                .limit(SHOWN_MAX)
                .map(row -> row.getKey() + " (" + row.getValue() + ")")
                .collect(joining(", ")),
            count > SHOWN_MAX ? " and more" : ""));
  }

  /** Short and in ASCII, since the key may be what the destination cannot hold. */
  private static String spelling(String key) {
    StringBuilder text = new StringBuilder();
    key.chars()
        .limit(KEY_CHARS_MAX)
        .forEach(c -> text.append(c >= ' ' && c <= '~' ? (char) c : "\\u%04x".formatted(c)));
    if (key.length() > KEY_CHARS_MAX) {
      text.append("... #").append(Hashing.sha256().hashString(key, UTF_8).toString(), 0, 32);
    }
    return text.toString();
  }
}
