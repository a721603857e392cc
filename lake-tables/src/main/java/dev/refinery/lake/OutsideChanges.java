package dev.refinery.lake;

import dev.refinery.model.stored.TableProperty;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** What other writers have done to a table since Refinery last committed to it. */
public enum OutsideChanges {
  UNTOUCHED,
  /** The same rows are in other files, as after a compaction. */
  REWRITTEN,
  /** Rows changed, or there is no telling any more. */
  CHANGED;

  /** The id of the last snapshot that Refinery committed to the table. */
  public static long ourSnapshot(Table table) {
    return Long.parseLong(TableProperty.OUR_SNAPSHOT.in(table.properties()).orElseThrow());
  }

  public static OutsideChanges of(Table table) {
    String ours = table.properties().get(TableProperty.OUR_SNAPSHOT.key());
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot != null && String.valueOf(snapshot.snapshotId()).equals(ours)) {
      return UNTOUCHED;
    }
    while (snapshot != null
        && DataOperations.REPLACE.equals(snapshot.operation())
        && snapshot.parentId() != null) {
      if (String.valueOf(snapshot.parentId()).equals(ours)) {
        return REWRITTEN;
      }
      snapshot = table.snapshot(snapshot.parentId());
    }
    return CHANGED;
  }
}
