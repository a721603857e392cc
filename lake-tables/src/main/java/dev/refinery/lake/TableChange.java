package dev.refinery.lake;

import com.google.common.collect.Iterables;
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
 * One transaction of ours on one table. It is stamped, and it never builds on another's snapshot.
 */
public final class TableChange {
  private final TableName name;
  private final Transaction transaction;
  private final Stamp stamp;
  private final Runnable precondition;
  private final Map<String, String> properties = new HashMap<>();

  public TableChange(TableName name, Table table, Stamp stamp) {
    this(name, table, stamp, () -> {});
  }

  /** {@code precondition} runs on each attempt, and throws to refuse it. */
  public TableChange(TableName name, Table table, Stamp stamp, Runnable precondition) {
    this.name = name;
    this.stamp = stamp;
    this.precondition = precondition;
    transaction = table.newTransaction();
  }

  public Transaction transaction() {
    return transaction;
  }

  /** Adds a snapshot to the transaction, and returns its id. */
  public long add(SnapshotUpdate<?> update) {
    Long parent = idOf(transaction.table().currentSnapshot());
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
    return transaction.table().currentSnapshot().snapshotId();
  }

  public void set(String property, String value) {
    properties.put(property, value);
  }

  /** Commits the transaction, and returns the table's new snapshot id. */
  public long commit() {
    long head = transaction.table().currentSnapshot().snapshotId();
    UpdateProperties update = transaction.updateProperties();
    stamp.entries().forEach(update::set);
    properties.forEach(update::set);
    update.set(OutsideChanges.OUR_SNAPSHOT, Long.toString(head)).commit();
    transaction.commitTransaction();
    return head;
  }

  private static @Nullable Long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }
}
