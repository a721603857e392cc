package dev.refinery.rows.sorted;

/**
 * What {@link SortedEntries} holds. Its arrays never change.
 *
 * @param copies how many positions it takes
 * @param end where the key begins an interval, the interval's last key
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are told apart by comparing their keys.
public record Entry(byte[] key, long copies, byte[] value, byte[] end) {
  public static final byte[] NOTHING = {};

  public Entry withValue(byte[] other) {
    return new Entry(key, copies, other, end);
  }

  public Entry withCopies(long other) {
    return new Entry(key, other, value, end);
  }

  int bytes() {
    return key.length + value.length + end.length;
  }
}
