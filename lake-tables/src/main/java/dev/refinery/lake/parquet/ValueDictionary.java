package dev.refinery.lake.parquet;

import java.util.Arrays;

/**
 * Numbers the distinct 64-bit codes of a column. It is kept small: a large dictionary saves little
 * that compression does not, and each lookup in it misses the processor's cache.
 */
final class ValueDictionary {
  static final int FULL = -1;

  private static final int SLOT_BITS = 13;
  private static final int ENTRIES_MAX = 1 << (SLOT_BITS - 1);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** An entry's number plus one, or 0. */
  private final short[] slots = new short[1 << SLOT_BITS];

  private long[] codes = new long[LeafColumn.FIRST_CAPACITY];
  private int size;

  int size() {
    return size;
  }

  long[] codes() {
    return codes;
  }

  /** The code's entry, which is the next number if it is new, or {@link #FULL}. */
  int entryOf(long code) {
    int slot = (int) ((code * GOLDEN_RATIO) >>> (Long.SIZE - SLOT_BITS));
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      if (codes[slots[slot] - 1] == code) {
        return slots[slot] - 1;
      }
    }
    if (size == ENTRIES_MAX) {
      return FULL;
    }
    if (size == codes.length) {
      codes = Arrays.copyOf(codes, 2 * size);
    }
    codes[size++] = code;
    slots[slot] = (short) size;
    return size - 1;
  }
}
