package dev.refinery.runtime.operator;

import static java.util.Objects.requireNonNull;

import dev.refinery.rows.sorted.PageStore;
import dev.refinery.runtime.state.Store;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** One key's state as bytes: a value, and the pages that it leads to. */
public final class KeyedPages implements PageStore {
  private final Store root;

  public KeyedPages(Store root) {
    this.root = root;
  }

  /** Lets {@code reader} read the value, if there is one. */
  public void read(ThrowingConsumer<DataInputDeserializer, IOException> reader) throws IOException {
    byte[] bytes = root.get();
    if (bytes != null) {
      reader.accept(new DataInputDeserializer(bytes));
    }
  }

  public void write(ThrowingConsumer<DataOutputSerializer, IOException> writer) {
    root.write(writer);
  }

  /** Once the value leads to no page. */
  public void clear() {
    root.set(null);
  }

  @Override
  public byte[] get(long id) {
    return requireNonNull(root.at(id).get());
  }

  @Override
  public void put(long id, byte @Nullable [] page) {
    root.at(id).set(page);
  }
}
