package dev.refinery.lake.parquet;

import java.util.Arrays;
import java.util.BitSet;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;

/** Parquet's hybrid of repeated and bit-packed runs. One run will do, as compression follows. */
final class Runs {
  private static final int GROUP = 8;

  private Runs() {}

  /** A page's definition levels: which of its rows have a value. */
  static BytesInput presence(int rows, BitSet nulls) {
    BytesInput run;
    if (nulls.isEmpty() || nulls.cardinality() == rows) {
      byte[] level = {(byte) (nulls.isEmpty() ? 1 : 0)};
      run = BytesInput.concat(BytesInput.fromUnsignedVarInt(rows << 1), BytesInput.from(level));
    } else {
      BitSet present = (BitSet) nulls.clone();
      present.flip(0, rows);
      run = packed(Arrays.copyOf(present.toByteArray(), groups(rows)), rows);
    }
    return BytesInput.concat(BytesInput.fromInt((int) run.size()), run);
  }

  /** Entries of a dictionary of that size. */
  static BytesInput entries(int[] entries, int size) {
    int width = Math.max(1, BytesUtils.getWidthFromMaxInt(size - 1));
    byte[] bytes = new byte[groups(entries.length) * width];
    int filled = 0;
    int pending = 0;
    int pendingBits = 0;
    for (int entry : entries) {
      pending |= entry << pendingBits;
      for (pendingBits += width; pendingBits >= Byte.SIZE; pendingBits -= Byte.SIZE) {
        bytes[filled++] = (byte) pending;
        pending >>>= Byte.SIZE;
      }
    }
    if (pendingBits > 0) {
      bytes[filled] = (byte) pending;
    }
    return BytesInput.concat(
        BytesInput.from(new byte[] {(byte) width}),
        entries.length == 0 ? BytesInput.empty() : packed(bytes, entries.length));
  }

  private static BytesInput packed(byte[] bytes, int count) {
    return BytesInput.concat(
        BytesInput.fromUnsignedVarInt(groups(count) << 1 | 1), BytesInput.from(bytes));
  }

  private static int groups(int count) {
    return (count + GROUP - 1) / GROUP;
  }
}
