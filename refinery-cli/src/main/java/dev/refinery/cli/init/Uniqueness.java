package dev.refinery.cli.init;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether some columns have a value of their own in every row. It compares hashes, so a collision
 * can cost a key, but never make a false one.
 */
final class Uniqueness {
  private static final long ROWS_MAX = Math.min(1 << 29, Runtime.getRuntime().maxMemory() / 256);

  private long[] hashes = new long[1024];
  private int size;
  private @Nullable String flaw;

  /** Null stands for a row that has no value. */
  void add(@Nullable Long hash) {
    if (flaw == null && hash == null) {
      drop("is missing in some rows");
    } else if (flaw == null && size == hashes.length && flaw().isEmpty()) {
      if (size > ROWS_MAX) {
        drop("has too many values to check in memory");
      } else {
        hashes = Arrays.copyOf(hashes, 2 * size);
      }
    }
    if (flaw == null) {
      hashes[size++] = requireNonNull(hash);
    }
  }

  /** Why the columns are no key, so far, as the end of a sentence about them. */
  Optional<String> flaw() {
    Arrays.sort(hashes, 0, size);
    for (int i = 1; i < size; i++) {
      if (hashes[i] == hashes[i - 1]) {
        drop("repeats");
      }
    }
    return Optional.ofNullable(flaw);
  }

  /** Only once {@link #flaw} has found none. */
  boolean contains(long hash) {
    return Arrays.binarySearch(hashes, 0, size, hash) >= 0;
  }

  private void drop(String reason) {
    flaw = reason;
    hashes = new long[0];
    size = 0;
  }
}
