package dev.refinery.runtime.state;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import dev.refinery.rows.ChangeBuffer;
import dev.refinery.rows.Codec;
import dev.refinery.rows.Packed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** A place in a subtask's state: it can have a value, and places beneath it. */
public final class Store {
  private static final int FIRST_BYTES = 256;

  /** Takes the rest of a place's path and its value, and returns whether it wants the next. */
  public interface Visitor {
    boolean visit(DataInputDeserializer path, byte[] value) throws Exception;
  }

  private final Entries entries;
  private final byte[] path;

  public Store(Entries entries, byte[] path) {
    this.entries = entries;
    this.path = path;
  }

  /** One of up to 255 places for things of different kinds. */
  public Store part(int tag) {
    byte[] longer = Arrays.copyOf(path, path.length + 1);
    longer[path.length] = (byte) tag;
    return new Store(entries, longer);
  }

  /** The place of a key, in the order in which a {@link ChangeBuffer} gives keys. */
  public Store at(Packed key) {
    DataOutputSerializer longer = new DataOutputSerializer(path.length + key.size() + 1);
    try {
      longer.write(path);
      Packed.TYPE.write(key, longer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] bytes = longer.getSharedBuffer();
    return new Store(entries, bytes.length == longer.length() ? bytes : longer.getCopyOfBuffer());
  }

  /** The place of a number, in rising order from zero. */
  public Store at(long number) {
    return new Store(entries, Bytes.concat(path, Longs.toByteArray(number)));
  }

  public byte @Nullable [] get() {
    return entries.get(path);
  }

  public <T> @Nullable T get(Codec<T> codec) {
    byte[] value = get();
    try {
      return value == null ? null : codec.read(new DataInputDeserializer(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Null removes the value. */
  public void set(byte @Nullable [] value) {
    if (value == null) {
      entries.remove(path);
    } else {
      entries.put(path, value);
    }
  }

  public <T> void set(@Nullable T value, Codec<T> codec) {
    if (value == null) {
      entries.remove(path);
    } else {
      write(out -> codec.write(value, out));
    }
  }

  public void write(ThrowingConsumer<DataOutputSerializer, IOException> value) {
    DataOutputSerializer out = new DataOutputSerializer(FIRST_BYTES);
    try {
      value.accept(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    entries.put(path, out.getCopyOfBuffer());
  }

  /** Visits the values here and beneath in order, as they were when it began. */
  public void scan(Visitor visitor) throws Exception {
    entries.scan(
        path,
        end(),
        (key, value) ->
            visitor.visit(
                new DataInputDeserializer(key, path.length, key.length - path.length), value));
  }

  /** The same for places that are named by {@link #at(Packed)}. */
  public void forEachKey(ThrowingConsumer<Packed, Exception> action) throws Exception {
    scan(
        (key, value) -> {
          action.accept(Packed.TYPE.read(key));
          return true;
        });
  }

  public boolean isEmpty() throws Exception {
    AtomicBoolean found = new AtomicBoolean();
    scan((key, value) -> found.getAndSet(true));
    return !found.get();
  }

  /** Removes the values here and beneath. It is for rare and large removals. */
  public void clear() {
    entries.removeRange(path, end());
  }

  /** The first path after all that begin with this one. */
  private byte[] end() {
    int last = path.length - 1;
    while (path[last] == (byte) 0xff) {
      last--;
    }
    byte[] end = Arrays.copyOf(path, last + 1);
    end[last]++;
    return end;
  }
}
