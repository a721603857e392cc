package dev.refinery.runtime.commit;

import dev.refinery.lake.TableName;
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
 */
record PendingCommit(
    long checkpoint,
    String batch,
    CommitChain previous,
    WriterReport.Reached reached,
    @Nullable LocalDate date,
    List<WriterReport.Files> files,
    Map<TableName, Failure> paused,
    Set<TableName> reshaped)
    implements Serializable {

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
        reshaped);
  }

  List<WriterReport.Files> filesOf(TableName table) {
    return files.stream().filter(report -> report.table().equals(table)).toList();
  }
}
