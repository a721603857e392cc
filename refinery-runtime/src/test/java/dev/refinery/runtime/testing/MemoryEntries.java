package dev.refinery.runtime.testing;

import dev.refinery.runtime.state.Entries;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** State in memory, of which a checkpoint is a copy. */
public final class MemoryEntries implements Entries {
  private final TreeMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

  public MemoryEntries copy() {
    MemoryEntries copy = new MemoryEntries();
    copy.entries.putAll(entries);
    return copy;
  }

  public int size() {
    return entries.size();
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return entries.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    entries.put(key, value);
  }

  @Override
  public void remove(byte[] key) {
    entries.remove(key);
  }

  @Override
  public void scan(byte[] from, byte[] until, Visitor visitor) throws Exception {
    for (Map.Entry<byte[], byte[]> entry : new TreeMap<>(entries.subMap(from, until)).entrySet()) {
      if (!visitor.visit(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  public void removeRange(byte[] from, byte[] until) {
    entries.subMap(from, until).clear();
  }
}
