package dev.refinery.rows.sorted;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.refinery.rows.Varints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Entries in the order of their keys, found by key, by position or by interval in logarithmic time.
 * It is a B+ tree whose first page its owner stores, so a small one costs no access of its own.
 */
public final class SortedEntries {
  private static final int PAGES_IN_MEMORY_MAX = 2048;

  private final @Nullable PageStore store;
  private Page root = new Page();
  private long lastId;
  private int inMemory;

  /** Without a store, all pages stay in memory and are written with the first. */
  public SortedEntries(@Nullable PageStore store) {
    this.store = store;
  }

  /** Takes the place of its entries with what was written. */
  public void read(DataInputDeserializer in) throws IOException {
    lastId = Varints.read(in);
    root = Page.read(in);
  }

  /** Hands changed pages to the store, and writes what leads to them. */
  public void write(DataOutputSerializer out) throws IOException {
    release();
    Varints.write(lastId, out);
    root.write(out);
  }

  public boolean isEmpty() {
    return root.entries.isEmpty();
  }

  /** The number of positions. */
  public long size() {
    return root.copiesBefore(root.entries.size());
  }

  public @Nullable Entry get(byte[] key) {
    Page page = top();
    while (!page.isLeaf()) {
      page = child(page, page.childFor(key));
    }
    int index = page.search(key);
    return page.has(index, key) ? page.entries.get(index) : null;
  }

  /** The entry that takes this position, which must be below the size. */
  public Entry at(long position) {
    long rest = position;
    for (Page page = top(); ; ) {
      int index = 0;
      for (; rest >= page.entries.get(index).copies(); index++) {
        rest -= page.entries.get(index).copies();
      }
      if (page.isLeaf()) {
        return page.entries.get(index);
      }
      page = child(page, index);
    }
  }

  /** The number of positions whose keys are below this one. */
  public long positionOf(byte[] key) {
    long before = 0;
    Page page = top();
    while (!page.isLeaf()) {
      int index = page.childFor(key);
      before += page.copiesBefore(index);
      page = child(page, index);
    }
    return before + page.copiesBefore(page.search(key));
  }

  /** The number of positions whose keys are below this one or begin with it. */
  public long positionAfter(byte[] prefix) {
    int length = prefix.length;
    while (length > 0 && prefix[length - 1] == (byte) 0xff) {
      length--;
    }
    if (length == 0) {
      return size();
    }
    byte[] next = Arrays.copyOf(prefix, length);
    next[length - 1]++;
    return positionOf(next);
  }

  /**
   * From a position on, the first one that begins an entry whose end is not below this key; or the
   * size.
   */
  public long nextReaching(long from, byte[] key) {
    long found = nextReaching(top(), from, key);
    return found < 0 ? size() : found;
  }

  private long nextReaching(Page page, long from, byte[] key) {
    long before = 0;
    for (int i = 0; i < page.entries.size(); i++) {
      Entry entry = page.entries.get(i);
      if (before + entry.copies() > from && Arrays.compareUnsigned(entry.end(), key) >= 0) {
        long within = page.isLeaf() ? 0 : nextReaching(child(page, i), from - before, key);
        if (within >= 0) {
          return before + within;
        }
      }
      before += entry.copies();
    }
    return -1;
  }

  /**
   * Adds copies of an entry, or with a negative number removes some. Returns how many there were.
   */
  public long add(Entry more) {
    Entry had = get(more.key());
    long before = had == null ? 0 : had.copies();
    checkState(before + more.copies() >= 0, "A row was retracted that had not been there");
    put(more.withCopies(before + more.copies()));
    return before;
  }

  /** In place of any entry with its key. One without copies only removes that. */
  public void put(Entry entry) {
    put(top(), entry);
    if (root.isTooLarge()) {
      Page lower = root;
      root = new Page();
      Page upper = lower.split();
      adopt(root, 0, lower);
      adopt(root, 1, upper);
    }
    while (root.children.size() == 1) {
      Page only = child(root, 0);
      discard(root.children.get(0));
      root = only;
    }
  }

  private void put(Page page, Entry entry) {
    page.changed = true;
    if (page.isLeaf()) {
      int index = page.search(entry.key());
      if (page.has(index, entry.key())) {
        page.entries.remove(index);
      }
      if (entry.copies() > 0) {
        page.entries.add(index, entry);
      }
      return;
    }
    int index = page.childFor(entry.key());
    Page child = child(page, index);
    put(child, entry);
    if (child.entries.isEmpty()) {
      page.entries.remove(index);
      discard(page.children.remove(index));
      return;
    } else if (child.isTooLarge()) {
      adopt(page, index + 1, child.split());
    }
    page.entries.set(index, child.summary());
  }

  public void clear() {
    clear(root);
    root = new Page();
  }

  private void clear(Page page) {
    for (int i = 0; i < page.children.size(); i++) {
      clear(child(page, i));
      discard(page.children.get(i));
    }
  }

  private void adopt(Page parent, int index, Page child) {
    parent.entries.add(index, child.summary());
    parent.children.add(index, new Page.Link(store == null ? 0 : ++lastId, child));
    inMemory++;
  }

  private void discard(Page.Link link) {
    link.page = null;
    if (store != null) {
      store.put(link.id, null);
    }
  }

  private Page child(Page parent, int index) {
    Page.Link link = parent.children.get(index);
    if (link.page == null) {
      try {
        link.page = Page.read(new DataInputDeserializer(requireNonNull(store).get(link.id)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      inMemory++;
    }
    return link.page;
  }

  /** Every operation begins here, when no page is in use. */
  private Page top() {
    if (inMemory > PAGES_IN_MEMORY_MAX) {
      release();
    }
    return root;
  }

  private void release() {
    inMemory = 0;
    try {
      if (store != null && !root.isLeaf()) {
        release(root, store, new DataOutputSerializer(Long.SIZE));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void release(Page page, PageStore store, DataOutputSerializer out)
      throws IOException {
    for (Page.Link link : page.children) {
      Page child = link.page;
      if (child != null) {
        release(child, store, out);
        if (child.changed) {
          out.clear();
          child.write(out);
          store.put(link.id, out.getCopyOfBuffer());
        }
        link.page = null;
      }
    }
  }
}
