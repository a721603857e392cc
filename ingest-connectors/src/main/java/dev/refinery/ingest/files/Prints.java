package dev.refinery.ingest.files;

import dev.refinery.ingest.files.Fingerprints.Kind;
import dev.refinery.ingest.files.Fingerprints.Print;
import java.util.Arrays;

/** A list of records' fingerprints, at 28 bytes each. */
final class Prints {
  private Kind[] kinds = new Kind[0];
  private long[] keys = new long[0];
  private long[] slots = new long[0];
  private long[] wholes = new long[0];
  private int size;

  void add(Print print) {
    set(size, print);
  }

  /** The list grows to hold it, and the caller fills the places in between. */
  void set(int index, Print print) {
    if (index >= kinds.length) {
      int capacity = Math.addExact(index + 1, index / 4);
      kinds = Arrays.copyOf(kinds, capacity);
      keys = Arrays.copyOf(keys, capacity);
      slots = Arrays.copyOf(slots, capacity);
      wholes = Arrays.copyOf(wholes, capacity);
    }
    kinds[index] = print.kind();
    keys[index] = print.key();
    slots[index] = print.slot();
    wholes[index] = print.whole();
    size = Math.max(size, index + 1);
  }

  Print get(int index) {
    return new Print(kinds[index], keys[index], slots[index], wholes[index]);
  }

  int size() {
    return size;
  }

  void removeLast() {
    size--;
  }
}
