package dev.refinery.rows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Gathers changes, so that a step reads and writes a key's state once for all of them. Keys come
 * out in RocksDB's order, in which it finds and stores them several times faster. The changes lie
 * in one array, which spares the garbage collector from copying them.
 */
public final class ChangeBuffer {
  /** A barrier waits for full buffers to drain, one stage after another. */
  private static final int BYTES_MAX = 8 << 20;

  private static final int INDEX_BITS = 16;
  private static final int CHANGES_MAX = 1 << INDEX_BITS;
  private static final int HEAD_BYTES = (Long.SIZE - INDEX_BITS) / Byte.SIZE;
  private static final int FIRST_BYTES = 4096;
  private static final int FIRST_CHANGES = 64;

  /** Takes all the changes of one key, in the order in which they came. */
  public interface KeyChanges {
    void apply(Packed key, List<Change> changes) throws Exception;
  }

  private DataOutputSerializer bytes = new DataOutputSerializer(FIRST_BYTES);
  private int[] starts = new int[FIRST_CHANGES];
  private int size;

  public void add(ChangeBatch batch) throws IOException {
    for (var in = new DataInputDeserializer(batch.bytes); in.available() > 0; Change.skip(in)) {
      startAt(bytes.length() + in.getPosition());
    }
    bytes.write(batch.bytes);
  }

  public void add(Change change) throws IOException {
    startAt(bytes.length());
    change.write(bytes);
  }

  private void startAt(int position) {
    if (size == starts.length) {
      starts = Arrays.copyOf(starts, 2 * size);
    }
    starts[size++] = position;
  }

  /** How many bytes of memory it takes. */
  public int capacity() {
    return bytes.getSharedBuffer().length;
  }

  /** If so, it must be drained before the next batch. */
  public boolean isFull() {
    return bytes.length() >= BYTES_MAX || size > CHANGES_MAX - ChangeBatch.CHANGES_MAX;
  }

  /** Hands over every key's changes, and is empty afterwards. */
  public void drain(KeyChanges target) throws Exception {
    if (size == 0) {
      return;
    }
    DataInputDeserializer in = new DataInputDeserializer();
    long[] order = sortedByHead(in);
    for (int from = 0, to = 0; from < size; from = to) {
      List<Change> alike = new ArrayList<>(2);
      for (; to < size && order[to] >> INDEX_BITS == order[from] >> INDEX_BITS; to++) {
        seek(in, (int) order[to] & (CHANGES_MAX - 1));
        alike.add(Change.read(in));
      }
      handOver(alike, target);
    }
    bytes.clear();
    size = 0;
  }

  /** Gives up the memory of a buffer that is empty. */
  public void release() {
    if (bytes.getSharedBuffer().length > FIRST_BYTES) {
      bytes = new DataOutputSerializer(FIRST_BYTES);
      starts = new int[FIRST_CHANGES];
    }
  }

  /**
   * Each change as the first bytes of its stored key, which settle most of the order, and its
   * index.
   */
  private long[] sortedByHead(DataInputDeserializer in) throws IOException {
    byte[] all = bytes.getSharedBuffer();
    long[] order = new long[size];
    for (int index = 0; index < size; index++) {
      seek(in, index);
      long keyEnd = Varints.read(in) + in.getPosition();
      long head = 0;
      for (int at = starts[index]; at < starts[index] + HEAD_BYTES; at++) {
        head = head << Byte.SIZE | (at < keyEnd ? all[at] & 0xff : 0);
      }
      order[index] = (head << INDEX_BITS | index) ^ Long.MIN_VALUE;
    }
    Arrays.sort(order);
    return order;
  }

  private void seek(DataInputDeserializer in, int index) {
    in.setBuffer(bytes.getSharedBuffer(), starts[index], bytes.length() - starts[index]);
  }

  /** Keys with the same head have the same length. */
  private static void handOver(List<Change> alike, KeyChanges target) throws Exception {
    alike.sort((a, b) -> Arrays.compareUnsigned(a.key().bytes, b.key().bytes));
    for (int from = 0, to = 0; from < alike.size(); from = to) {
      Packed key = alike.get(from).key();
      while (to < alike.size() && alike.get(to).key().equals(key)) {
        to++;
      }
      target.apply(key, alike.subList(from, to));
    }
  }
}
