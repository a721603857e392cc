package dev.refinery.rows.sorted;

import org.jspecify.annotations.Nullable;

/** Where {@link SortedEntries} keeps all its pages but the first. */
public interface PageStore {
  byte[] get(long id);

  /** Null removes the page. */
  void put(long id, byte @Nullable [] page);

  /** One of several stores that share this one. Parts of a part add to its index. */
  default PageStore part(int index) {
    PageStore whole = this;
    long offset = (long) index << 40;
    return new PageStore() {
      @Override
      public byte[] get(long id) {
        return whole.get(offset + id);
      }

      @Override
      public void put(long id, byte @Nullable [] page) {
        whole.put(offset + id, page);
      }
    };
  }
}
