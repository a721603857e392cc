package dev.refinery.runtime.write;

import dev.refinery.rows.Packed;
import java.util.ArrayList;
import java.util.List;

/**
 * Bloom filters of the keys that a writer has had since its state was empty. A new key, as most are
 * in a first load, then needs no lookup. Past some ten million keys, all count as seen.
 */
final class SeenKeys {
  private static final int FIRST_WORDS = 1 << 12;
  private static final int WORDS_MAX = 1 << 21;
  private static final int GROWTH = 8;
  private static final int KEYS_PER_WORD = 4;
  private static final int BITS_PER_KEY = 4;
  private static final int BIT_INDEX_WIDTH = 6;

  /** Each is full but the last. None are left once all keys count as seen. */
  private final List<long[]> filters = new ArrayList<>();

  private int keysInLast;

  SeenKeys(boolean stateIsEmpty) {
    if (stateIsEmpty) {
      filters.add(new long[FIRST_WORDS]);
    }
  }

  /** Notes a key. Returns true only if it is certainly new. */
  boolean addNew(Packed key) {
    if (filters.isEmpty()) {
      return false;
    }
    long hash = key.hash64();
    int word = (int) (hash >>> Integer.SIZE);
    long bits = 0;
    for (int i = 0; i < BITS_PER_KEY; i++) {
      bits |= 1L << (hash >>> (i * BIT_INDEX_WIDTH));
    }
    for (long[] filter : filters) {
      if ((filter[word & (filter.length - 1)] & bits) == bits) {
        return false;
      }
    }
    long[] last = filters.get(filters.size() - 1);
    last[word & (last.length - 1)] |= bits;
    if (++keysInLast == KEYS_PER_WORD * last.length) {
      keysInLast = 0;
      if (last.length < WORDS_MAX) {
        filters.add(new long[GROWTH * last.length]);
      } else {
        filters.clear();
      }
    }
    return true;
  }
}
