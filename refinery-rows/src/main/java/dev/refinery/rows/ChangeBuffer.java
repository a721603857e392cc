package dev.refinery.rows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Gathers changes, so that an operator reads and writes a key's state once for all of them. Keys
 * come out in RocksDB's order, in which it finds and stores them several times faster. The changes
 * lie in one array, which spares the garbage collector from copying them.
 */
public final class ChangeBuffer {
  private static final int BYTES_MAX = 16 << 20;
  private static final int CHANGES_MAX = 200_000;
  private static final int FIRST_BYTES = 4096;

  /** Takes all the changes of one key, in the order in which they came. */
  public interface KeyChanges {
    void apply(Packed key, List<Change> changes) throws Exception;
  }

  /** {@code head} is the key's length and first bytes, which settle most comparisons. */
  private record Slot(long head, int start, int keyEnd) {}

  private final List<Slot> slots = new ArrayList<>();
  private DataOutputSerializer bytes = new DataOutputSerializer(FIRST_BYTES);

  public void add(Change change) throws IOException {
    byte[] key = change.key().bytes;
    long head = Math.min(key.length, 0xff);
    for (int i = 0; i < Long.BYTES - 1; i++) {
      head = head << Byte.SIZE | (i < key.length ? key[i] & 0xff : 0);
    }
    int start = bytes.length();
    Packed.TYPE.write(change.key(), bytes);
    slots.add(new Slot(head, start, bytes.length()));
    Change.writeAfterKey(change, bytes);
  }

  public boolean isFull() {
    return bytes.length() >= BYTES_MAX || slots.size() >= CHANGES_MAX;
  }

  /** Hands over every key's changes, and is empty afterwards. */
  public void drain(KeyChanges target) throws Exception {
    slots.sort(this::compare);
    DataInputDeserializer in = new DataInputDeserializer();
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < slots.size(); i++) {
      Slot slot = slots.get(i);
      in.setBuffer(bytes.getSharedBuffer(), slot.start, bytes.length() - slot.start);
      changes.add(Change.TYPE.read(in));
      if (i + 1 == slots.size() || compare(slot, slots.get(i + 1)) != 0) {
        target.apply(changes.get(0).key(), changes);
        changes = new ArrayList<>(2);
      }
    }
    // Memory stays only with an operator that is busy.
    if (bytes.length() < bytes.getSharedBuffer().length / 64) {
      bytes = new DataOutputSerializer(FIRST_BYTES);
    }
    bytes.clear();
    slots.clear();
  }

  private int compare(Slot a, Slot b) {
    if (a.head != b.head) {
      return Long.compareUnsigned(a.head, b.head);
    }
    byte[] all = bytes.getSharedBuffer();
    return Arrays.compareUnsigned(all, a.start, a.keyEnd, all, b.start, b.keyEnd);
  }
}
