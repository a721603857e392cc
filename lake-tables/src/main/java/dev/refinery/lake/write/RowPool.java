package dev.refinery.lake.write;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the id of a stored row by its bytes. It is a hash table in a mapped file, as a table may be
 * larger than memory. Equal rows share a slot, which has a stack of their ids.
 */
final class RowPool {
  private static final int CHUNK_BITS = 27;
  private static final long CHUNK_WORDS = 1L << CHUNK_BITS;

  /** Half of a row's SHA-256, then the top of its stack. Zeros are a free slot. */
  private static final int SLOT_WORDS = 3;

  /** For each id, its slot and the id beneath it. */
  private static final int ROW_WORDS = 2;

  private final List<LongBuffer> chunks = new ArrayList<>();
  private final long slots;

  /** For ids below {@code rows}. The file has no name once this returns. */
  RowPool(Path scratch, long rows) throws IOException {
    slots = rows + rows / 2 + 1;
    try (FileChannel file = FileChannel.open(scratch, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE)) {
      long words = slots * SLOT_WORDS + rows * ROW_WORDS;
      for (long at = 0; at < words; at += CHUNK_WORDS) {
        long bytes = Math.min(CHUNK_WORDS, words - at) * Long.BYTES;
        chunks.add(
            file.map(FileChannel.MapMode.READ_WRITE, at * Long.BYTES, bytes)
                .order(ByteOrder.nativeOrder())
                .asLongBuffer());
      }
    }
  }

  /** Adds a row as one that has been taken. */
  void add(byte[] row, long id) {
    set(recordOf(id), slotOf(row, true));
  }

  /** Takes out an equal row, and returns its id or {@link IndexedFiles#NO_ROW}. */
  long take(byte[] row) {
    long top = slotOf(row, false) + 2;
    long id = get(top) - 1;
    if (id < 0) {
      return IndexedFiles.NO_ROW;
    }
    set(top, get(recordOf(id) + 1));
    return id;
  }

  /** For an id that has been taken. */
  void putBack(long id) {
    long top = get(recordOf(id)) + 2;
    set(recordOf(id) + 1, get(top));
    set(top, id + 1);
  }

  /** Where the row's slot starts, or else a free one, which it {@code occupies} or not. */
  private long slotOf(byte[] row, boolean occupies) {
    // Rows come from outside, and a collision would be a wrong row.
    ByteBuffer hash = ByteBuffer.wrap(Hashing.sha256().hashBytes(row).asBytes());
    long first = hash.getLong();
    long second = hash.getLong() | 1;
    long at = Math.floorMod(first, slots) * SLOT_WORDS;
    while (get(at + 1) != 0 && (get(at) != first || get(at + 1) != second)) {
      at = (at + SLOT_WORDS) % (slots * SLOT_WORDS);
    }
    if (occupies) {
      set(at, first);
      set(at + 1, second);
    }
    return at;
  }

  private long recordOf(long id) {
    return slots * SLOT_WORDS + id * ROW_WORDS;
  }

  private long get(long word) {
    return chunks.get((int) (word >>> CHUNK_BITS)).get((int) (word % CHUNK_WORDS));
  }

  private void set(long word, long value) {
    chunks.get((int) (word >>> CHUNK_BITS)).put((int) (word % CHUNK_WORDS), value);
  }
}
