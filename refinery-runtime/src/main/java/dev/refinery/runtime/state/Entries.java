package dev.refinery.runtime.state;

import org.jspecify.annotations.Nullable;

/** One subtask's state, as entries in the order of their keys' unsigned bytes. */
public interface Entries {
  /** Takes an entry, and returns whether it wants the next. */
  interface Visitor {
    boolean visit(byte[] key, byte[] value) throws Exception;
  }

  byte @Nullable [] get(byte[] key);

  void put(byte[] key, byte[] value);

  void remove(byte[] key);

  /** Visits the entries from one key up to another, as they were when it began. */
  void scan(byte[] from, byte[] until, Visitor visitor) throws Exception;

  /** Its cost does not depend on how many there are, but later reads pay for each such range. */
  void removeRange(byte[] from, byte[] until);
}
