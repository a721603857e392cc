package dev.refinery.ingest.landing.compare;

import dev.refinery.ingest.landing.compare.Fingerprints.Fingerprint;
import dev.refinery.ingest.landing.compare.Fingerprints.Kind;
import java.util.Arrays;

/** A list of records' fingerprints, at 28 bytes each. */
public final class FingerprintList {
  private Kind[] kinds = new Kind[0];
  private long[] keys = new long[0];
  private long[] slots = new long[0];
  private long[] wholes = new long[0];
  private int size;

  public void add(Fingerprint print) {
    set(size, print);
  }

  /** The list grows to hold it, and the caller fills the places in between. */
  public void set(int index, Fingerprint print) {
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

  public Fingerprint get(int index) {
    return new Fingerprint(kinds[index], keys[index], slots[index], wholes[index]);
  }

  public int size() {
    return size;
  }

  public void removeLast() {
    size--;
  }
}
