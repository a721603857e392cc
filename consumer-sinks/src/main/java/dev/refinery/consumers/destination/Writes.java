package dev.refinery.consumers.destination;

import com.google.common.hash.Hashing;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Works out the fewest writes that turn one map into another, in bounded memory. */
final class Writes<K, V> {
  private static final long HASHES = 1L << Integer.SIZE;

  private final ToLongFunction<V> digest;
  private final int keysMax;
  private final Map<K, Long> digests = new HashMap<>();

  /** A pass takes the keys whose hash is at least {@code from} and below {@code to}. */
  private long from;

  private long to;

  Writes(ToLongFunction<V> digest, int keysMax) {
    this.digest = digest;
    this.keysMax = keysMax;
  }

  /** Gives each key at most once, with null for a delete. {@code after} has each key once. */
  void between(Entries<K, V> before, Entries<K, V> after, BiConsumer<K, @Nullable V> writes) {
    for (from = 0; from < HASHES; from = to) {
      to = HASHES;
      before.forEach(this::remember);
      after.forEach(
          (key, value) -> {
            if (value != null && isInPass(key)) {
              Long held = digests.remove(key);
              if (held == null || held != digest.applyAsLong(value)) {
                writes.accept(key, value);
              }
            }
          });
      digests.keySet().forEach(key -> writes.accept(key, null));
      digests.clear();
    }
  }

  private void remember(K key, @Nullable V value) {
    if (value == null) {
      digests.remove(key);
    } else if (isInPass(key)) {
      digests.put(key, digest.applyAsLong(value));
      if (digests.size() > keysMax && to - from > 1) {
        to = (from + to) / 2;
        digests.keySet().removeIf(kept -> !isInPass(kept));
      }
    }
  }

  private boolean isInPass(K key) {
    long hash = Integer.toUnsignedLong(Hashing.murmur3_32_fixed().hashInt(key.hashCode()).asInt());
    return hash >= from && hash < to;
  }
}
