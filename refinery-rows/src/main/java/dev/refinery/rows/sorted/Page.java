package dev.refinery.rows.sorted;

import static java.util.Objects.requireNonNull;

import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A node of the tree. In a branch, each entry sums a child up: a key that none of its keys is below
 * (but in the first child), all of its copies, and the last of its ends.
 */
final class Page {
  private static final int ENTRIES_MAX = 64;
  private static final int BYTES_MAX = 8 << 10;
  private static final int SPLIT_ENTRIES_MIN = 4;

  /** A child, in the store under its id, in memory, or both. */
  static final class Link {
    long id;
    @Nullable Page page;

    Link(long id, @Nullable Page page) {
      this.id = id;
      this.page = page;
    }
  }

  final List<Entry> entries = new ArrayList<>();

  /** Empty in a leaf. */
  final List<Link> children = new ArrayList<>(0);

  boolean changed;

  boolean isLeaf() {
    return children.isEmpty();
  }

  /** The index of the first entry whose key is not below this one. */
  int search(byte[] key) {
    int low = 0;
    for (int high = entries.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (Arrays.compareUnsigned(entries.get(middle).key(), key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  boolean has(int index, byte[] key) {
    return index < entries.size() && Arrays.equals(entries.get(index).key(), key);
  }

  int childFor(byte[] key) {
    int index = search(key);
    return has(index, key) ? index : Math.max(0, index - 1);
  }

  long copiesBefore(int index) {
    long copies = 0;
    for (int i = 0; i < index; i++) {
      copies += entries.get(i).copies();
    }
    return copies;
  }

  Entry summary() {
    long copies = 0;
    byte[] end = Entry.NOTHING;
    for (Entry entry : entries) {
      copies += entry.copies();
      if (entry.end().length > 0 && Arrays.compareUnsigned(entry.end(), end) > 0) {
        end = entry.end();
      }
    }
    return new Entry(entries.get(0).key(), copies, Entry.NOTHING, end);
  }

  boolean isTooLarge() {
    int bytes = 0;
    for (Entry entry : entries) {
      bytes += entry.bytes();
    }
    return entries.size() > ENTRIES_MAX
        || (bytes > BYTES_MAX && entries.size() >= SPLIT_ENTRIES_MIN);
  }

  /** Moves the upper half to a new page. */
  Page split() {
    Page upper = new Page();
    upper.changed = true;
    int half = entries.size() / 2;
    move(entries.subList(half, entries.size()), upper.entries);
    if (!isLeaf()) {
      move(children.subList(half, children.size()), upper.children);
    }
    return upper;
  }

  private static <T> void move(List<T> from, List<T> to) {
    to.addAll(from);
    from.clear();
  }

  /** A child without an id is written in its place. */
  void write(DataOutputSerializer out) throws IOException {
    Varints.write(entries.size(), out);
    for (Entry entry : entries) {
      write(entry.key(), out);
      Varints.write(entry.copies(), out);
      write(entry.value(), out);
      write(entry.end(), out);
    }
    Varints.write(children.size(), out);
    for (Link child : children) {
      Varints.write(child.id, out);
      if (child.id == 0) {
        requireNonNull(child.page).write(out);
      }
    }
  }

  private static void write(byte[] bytes, DataOutputSerializer out) throws IOException {
    Varints.write(bytes.length, out);
    out.write(bytes);
  }

  static Page read(DataInputDeserializer in) throws IOException {
    Page page = new Page();
    for (long left = Varints.read(in); left > 0; left--) {
      page.entries.add(new Entry(bytes(in), Varints.read(in), bytes(in), bytes(in)));
    }
    for (long left = Varints.read(in); left > 0; left--) {
      long id = Varints.read(in);
      page.children.add(new Link(id, id == 0 ? read(in) : null));
    }
    return page;
  }

  private static byte[] bytes(DataInputDeserializer in) throws IOException {
    int length = (int) Varints.read(in);
    if (length == 0) {
      return Entry.NOTHING;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
