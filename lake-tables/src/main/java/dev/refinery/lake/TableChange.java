package dev.refinery.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.refinery.model.stored.TableProperty;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.jspecify.annotations.Nullable;

/**
 * One transaction of ours on one table. It is stamped, and it builds only on the snapshot that its
 * caller has seen, so whatever the caller has checked there still holds when it lands.
 */
public final class TableChange {
  private final TableName name;
  private final Transaction transaction;
  private final Stamp stamp;
  private final Runnable precondition;
  private final Map<String, String> properties = new HashMap<>();

  /** The snapshot that the next one must follow. */
  private @Nullable Long head;

  public TableChange(TableName name, Table table, Stamp stamp) {
    this(name, table, stamp, () -> {});
  }

  /** {@code precondition} runs on each attempt, and throws to refuse it. */
  public TableChange(TableName name, Table table, Stamp stamp, Runnable precondition) {
    this.name = name;
    this.stamp = stamp;
    this.precondition = precondition;
    // In this order, as a new transaction refreshes the table.
    head = idOf(table.currentSnapshot());
    transaction = table.newTransaction();
  }

  public Transaction transaction() {
    return transaction;
  }

  /** Adds a snapshot to the transaction, and returns its id. */
  public long add(SnapshotUpdate<?> update) {
    Long parent = head;
    stamp.entries().forEach(update::set);
    update.scanManifestsWith(Lake.SAME_THREAD);
    update.writeManifestsWith(Lake.SAME_THREAD, 1);
    // Iceberg would retry on top of a newer snapshot, where our files and positions may not hold.
    update.validateWith(
        history -> {
          precondition.run();
          if (!Objects.equals(idOf(Iterables.getFirst(history, null)), parent)) {
            throw PlanOutdated.changedByAnother(name);
          }
          return true;
        });
    update.commit();
    head = transaction.table().currentSnapshot().snapshotId();
    return head;
  }

  public void set(String property, String value) {
    properties.put(property, value);
  }

  /** Commits the transaction, and returns the table's new snapshot id. */
  public long commit() {
    long ours = requireNonNull(head);
    UpdateProperties update = transaction.updateProperties();
    stamp.entries().forEach(update::set);
    properties.forEach(update::set);
    update.set(TableProperty.OUR_SNAPSHOT.key(), Long.toString(ours)).commit();
    transaction.commitTransaction();
    return ours;
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }
}
