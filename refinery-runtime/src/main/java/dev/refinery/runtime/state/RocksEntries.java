package dev.refinery.runtime.state;

import com.google.common.primitives.Ints;
import dev.refinery.rows.Packed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackend;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteOptions;

/**
 * Entries in the RocksDB of an operator's keyed state, which Flink checkpoints and restores.
 * Flink's own kinds of state cost a column family each, and none can be dropped or cleared by a
 * range of keys. So this registers one, and uses its column family directly.
 */
public final class RocksEntries implements Entries {
  private static final String STATE = "steps";

  private final RocksDB db;
  private final ColumnFamilyHandle family;
  private final WriteOptions writing;
  private final byte[] root;

  public RocksEntries(KeyedStateBackend<?> state) throws Exception {
    RocksDBKeyedStateBackend<?> backend = (RocksDBKeyedStateBackend<?>) state;
    backend.getOrCreateKeyedState(
        VoidNamespaceSerializer.INSTANCE, new ValueStateDescriptor<>(STATE, Packed.TYPE));
    Field database = RocksDBKeyedStateBackend.class.getDeclaredField("db");
    Method familyOf =
        RocksDBKeyedStateBackend.class.getDeclaredMethod("getColumnFamilyHandle", String.class);
    database.setAccessible(true);
    familyOf.setAccessible(true);
    db = (RocksDB) database.get(backend);
    family = (ColumnFamilyHandle) familyOf.invoke(backend, STATE);
    writing = backend.getWriteOptions();
    root =
        Arrays.copyOfRange(
            Ints.toByteArray(backend.getKeyGroupRange().getStartKeyGroup()),
            Integer.BYTES - backend.getKeyGroupPrefixBytes(),
            Integer.BYTES);
  }

  /** All that is kept. Its keys begin with the subtask's key group, by which savepoints go. */
  public Store store() {
    return new Store(this, root);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(family, key);
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    try {
      db.put(family, writing, key, value);
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  @Override
  public void remove(byte[] key) {
    try {
      db.delete(family, writing, key);
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  @Override
  public void scan(byte[] from, byte[] until, Visitor visitor) throws Exception {
    // Without a bound, a seek would step over all the deleted entries that follow the range.
    try (Slice bound = new Slice(until);
        ReadOptions reading = new ReadOptions().setIterateUpperBound(bound);
        RocksIterator entries = db.newIterator(family, reading)) {
      entries.seek(from);
      while (entries.isValid() && visitor.visit(entries.key(), entries.value())) {
        entries.next();
      }
      entries.status();
    }
  }

  @Override
  public void removeRange(byte[] from, byte[] until) {
    try {
      db.deleteRange(family, writing, from, until);
    } catch (RocksDBException e) {
      throw failed(e);
    }
  }

  /** So that it is not taken for a row's failure. */
  private static UncheckedIOException failed(RocksDBException e) {
    return new UncheckedIOException(new IOException(e));
  }
}
