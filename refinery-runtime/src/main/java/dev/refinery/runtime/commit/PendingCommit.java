package dev.refinery.runtime.commit;

import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The files of one checkpoint, and of the aborted ones just before it.
 *
 * @param batch names these files wherever they are committed
 * @param previous what the commits before it in its epoch have left
 * @param date null where no table uses CURRENT_DATE
 * @param paused the tables that it leaves as they are, and has no files of
 * @param reshaped the tables that get their layout, and keep their rows
 * @param targets its plan's, for whoever has to finish it under another plan
 */
record PendingCommit(
    long checkpoint,
    String batch,
    CommitChain previous,
    WriterReport.Reached reached,
    @Nullable LocalDate date,
    List<WriterReport.Files> files,
    Map<TableName, Failure> paused,
    Set<TableName> reshaped,
    List<Target> targets)
    implements Serializable {
  /**
   * As much of a {@link TargetTable} as a commit needs that gives it no layout. That has the
   * catalog's secrets.
   */
  record Target(TableName name, TargetTable.Kind kind, Ancestry ancestry) implements Serializable {
    static Target of(TargetTable table) {
      return new Target(table.name(), table.kind(), table.ancestry());
    }
  }

  /** Whether it opens its epoch. */
  boolean first() {
    return previous.opening();
  }

  /** Whether this table's writer has yet to commit, and so to replace what it held. */
  boolean isFirstFor(TableName table) {
    return previous.batchOf(table).isEmpty();
  }

  boolean changes(TableName table) {
    return !paused.containsKey(table)
        && (isFirstFor(table) || reshaped.contains(table) || !filesOf(table).isEmpty());
  }

  /** The same without the files of some more tables, which are lost to them. */
  PendingCommit without(Map<TableName, Failure> lost) {
    Map<TableName, Failure> all = new HashMap<>(lost);
    all.putAll(paused);
    return new PendingCommit(
        checkpoint,
        batch,
        previous,
        reached,
        date,
        files.stream().filter(report -> !lost.containsKey(report.table())).toList(),
        all,
        reshaped,
        targets);
  }

  List<WriterReport.Files> filesOf(TableName table) {
    return files.stream().filter(report -> report.table().equals(table)).toList();
  }
}
