package dev.refinery.lake.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;

/** Byte strings one after another in Parquet's plain encoding: each after its length. */
final class ByteStrings {
  private static final long MIX = 0xC2B2AE3D27D4EB4FL;
  private static final int MIX_SHIFT = 29;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** Has a word to spare at its end, so that any string can be read in whole words. */
  private byte[] bytes = new byte[LeafColumn.FIRST_CAPACITY];

  /** Where each string's length is, and then where the next would go. */
  private int[] offsets = new int[LeafColumn.FIRST_CAPACITY];

  private int size;

  int size() {
    return size;
  }

  int bytes() {
    return offsets[size];
  }

  void add(byte[] value) {
    add(value, 0, value.length);
  }

  void add(byte[] source, int from, int length) {
    int start = offsets[size] + Integer.BYTES;
    if (start + length + Long.BYTES > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, start + length + Long.BYTES));
    }
    if (size + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, 4 * offsets.length);
    }
    INTS.set(bytes, offsets[size], length);
    System.arraycopy(source, from, bytes, start, length);
    offsets[++size] = start + length;
  }

  void add(ByteStrings other, int index) {
    add(other.bytes, other.start(index), other.end(index) - other.start(index));
  }

  /** The first {@code count} strings. */
  BytesInput plain(int count) {
    return BytesInput.from(bytes, 0, offsets[count]);
  }

  byte[] copy(int index) {
    return Arrays.copyOfRange(bytes, start(index), end(index));
  }

  long hash(int index) {
    int end = end(index);
    long hash = (long) end - start(index);
    for (int at = start(index); at < end; at += Long.BYTES) {
      hash = (hash * MIX + word(at, end)) * MIX;
      hash ^= hash >>> MIX_SHIFT;
    }
    return hash;
  }

  /** In Parquet's order: by unsigned bytes. */
  int compare(int index, ByteStrings other, int otherIndex) {
    int end = end(index);
    int otherEnd = other.end(otherIndex);
    int at = start(index);
    int otherAt = other.start(otherIndex);
    for (; at < end && otherAt < otherEnd; at += Long.BYTES, otherAt += Long.BYTES) {
      long word = word(at, end);
      long otherWord = other.word(otherAt, otherEnd);
      if (word != otherWord) {
        return Long.compareUnsigned(word, otherWord);
      }
    }
    return (end - at) - (otherEnd - otherAt);
  }

  void clear() {
    size = 0;
  }

  /** Eight bytes, with zeros for those from {@code end} on. */
  private long word(int at, int end) {
    long word = (long) WORDS.get(bytes, at);
    return end - at >= Long.BYTES ? word : word & ~(-1L >>> (Byte.SIZE * (end - at)));
  }

  private int start(int index) {
    return offsets[index] + Integer.BYTES;
  }

  private int end(int index) {
    return offsets[index + 1];
  }
}
