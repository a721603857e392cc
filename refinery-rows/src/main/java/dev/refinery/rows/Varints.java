package dev.refinery.rows;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Unsigned numbers in one to nine bytes that sort as the numbers do. None begins with {@link
 * #ABSENT}, so a value and whether there is one share a byte.
 */
public final class Varints {
  static final int ABSENT = 0;

  /** A first byte above this says how many bytes follow. */
  private static final int INLINE = 247;

  private Varints() {}

  public static void write(long value, DataOutput out) throws IOException {
    if (value >= 0 && value < INLINE) {
      out.write((int) value + 1);
      return;
    }
    int bytes = Long.BYTES - Long.numberOfLeadingZeros(value) / Byte.SIZE;
    out.write(INLINE + bytes);
    for (int shift = (bytes - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      out.write((int) (value >>> shift));
    }
  }

  public static long read(DataInput in) throws IOException {
    return read(in.readUnsignedByte(), in);
  }

  static long read(int first, DataInput in) throws IOException {
    if (first <= INLINE) {
      return first - 1L;
    }
    long value = 0;
    for (int bytes = first - INLINE; bytes > 0; bytes--) {
      value = value << Byte.SIZE | in.readUnsignedByte();
    }
    return value;
  }
}
