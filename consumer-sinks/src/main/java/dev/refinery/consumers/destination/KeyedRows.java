package dev.refinery.consumers.destination;

import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.fields.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** A table's snapshot as the entries of a store that keeps a value for each key. */
public abstract class KeyedRows<K, V> {
  /** With more keys than this, a comparison takes several passes. */
  private static final int KEYS_MAX = 2_000_000;

  private final TableSnapshot snapshot;

  /** A source's key may lie inside a struct. */
  protected final List<FieldPath> keyParts;

  protected KeyedRows(TableSnapshot snapshot, List<String> key) {
    this.snapshot = snapshot;
    RowType columns = snapshot.columns();
    keyParts = key.stream().map(name -> FieldPath.find(columns, name).orElseThrow()).toList();
  }

  protected abstract K key(List<@Nullable Object> parts);

  protected abstract V value(RowData row);

  protected abstract long digest(V value);

  /** Gives the writes that turn what a store holds into this snapshot. */
  public final void writesFrom(Entries<K, V> held, BiConsumer<K, @Nullable V> writes) {
    new Writes<K, V>(this::digest, KEYS_MAX)
        .between(held, entries(snapshot.changesSince(null), RowKind.INSERT), writes);
  }

  /** Gives the writes for changes that led to this snapshot. An update is one write. */
  public final void writesFor(List<FileChange> changes, BiConsumer<K, @Nullable V> writes) {
    new Writes<K, V>(this::digest, KEYS_MAX)
        .between(entries(changes, RowKind.DELETE), entries(changes, RowKind.INSERT), writes);
  }

  /** Gives a delete for each key that a store holds. */
  public final void deletesOf(Entries<K, V> held, BiConsumer<K, @Nullable V> writes) {
    new Writes<K, V>(this::digest, KEYS_MAX).between(held, nothing -> {}, writes);
  }

  /** A key at which a store differs from this snapshot without its {@code undelivered} rows. */
  public final Optional<K> difference(Entries<K, V> held, Predicate<K> undelivered) {
    AtomicReference<@Nullable K> first = new AtomicReference<>();
    Entries<K, V> rows = entries(snapshot.changesSince(null), RowKind.INSERT);
    new Writes<K, V>(this::digest, KEYS_MAX)
        .between(
            held,
            wanted ->
                rows.forEach(
                    (key, value) -> wanted.accept(key, undelivered.test(key) ? null : value)),
            (key, value) -> first.compareAndSet(null, key));
    return Optional.ofNullable(first.get());
  }

  private Entries<K, V> entries(List<FileChange> changes, RowKind kind) {
    RowReader reader = snapshot.reader();
    return entries -> reader.read(changes, kind, row -> entries.accept(keyOf(row), value(row)));
  }

  private K keyOf(RowData row) {
    List<@Nullable Object> parts = new ArrayList<>(keyParts.size());
    keyParts.forEach(part -> parts.add(RowValues.toJava(part.type(), part.get(row))));
    return key(parts);
  }
}
