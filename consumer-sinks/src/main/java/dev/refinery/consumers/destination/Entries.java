package dev.refinery.consumers.destination;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Keys with their values, the same at each reading. A later one replaces, and null deletes. */
public interface Entries<K, V> {
  void forEach(BiConsumer<K, @Nullable V> entries);
}
