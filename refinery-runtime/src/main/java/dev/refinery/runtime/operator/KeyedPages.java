package dev.refinery.runtime.operator;

import com.google.common.base.Suppliers;
import dev.refinery.rows.Packed;
import dev.refinery.rows.sorted.PageStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The current key's state as bytes: one value, and the pages that it leads to. */
public final class KeyedPages implements PageStore {
  private static final int FIRST_BYTES = 256;

  private final ValueState<Packed> root;
  private final Supplier<MapState<Long, Packed>> pages;

  public KeyedPages(KeyedStateStore store, String name) {
    root = store.getState(new ValueStateDescriptor<>(name, Packed.TYPE));
    // Each state has buffers and files of its own, and most keys are small.
    pages =
        Suppliers.memoize(
            () ->
                store.getMapState(
                    new MapStateDescriptor<>(
                        name + " pages", BasicTypeInfo.LONG_TYPE_INFO, Packed.TYPE)));
  }

  /** Lets {@code reader} read the value, if there is one. */
  public void read(ThrowingConsumer<DataInputDeserializer, IOException> reader) throws IOException {
    Packed bytes = root.value();
    if (bytes != null) {
      reader.accept(new DataInputDeserializer(bytes.bytes()));
    }
  }

  public void write(ThrowingConsumer<DataOutputSerializer, IOException> writer) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(FIRST_BYTES);
    writer.accept(out);
    root.update(new Packed(out.getCopyOfBuffer()));
  }

  /** Once the value leads to no page. */
  public void clear() {
    root.clear();
  }

  @Override
  public byte[] get(long id) {
    try {
      return pages.get().get(id).bytes();
    } catch (Exception e) {
      throw failed(e);
    }
  }

  @Override
  public void put(long id, byte @Nullable [] page) {
    try {
      if (page == null) {
        pages.get().remove(id);
      } else {
        pages.get().put(id, new Packed(page));
      }
    } catch (Exception e) {
      throw failed(e);
    }
  }

  /** So that it is not taken for a row's failure. */
  private static UncheckedIOException failed(Exception e) {
    return new UncheckedIOException(new IOException(e));
  }
}
