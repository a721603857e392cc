package dev.refinery.runtime.commit;

import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import java.io.Serializable;
import java.util.List;

/**
 * The files of one checkpoint, and of the aborted ones just before it.
 *
 * @param batch names these files wherever they are committed
 * @param previous what the commits before it in its epoch have left
 */
record PendingCommit(
    long checkpoint,
    String batch,
    CommitChain previous,
    WriterReport.Reached reached,
    List<WriterReport.Files> files)
    implements Serializable {

  /** Whether it opens its epoch, and so replaces what the tables held. */
  boolean first() {
    return previous.batches().isEmpty();
  }

  boolean changes(TableName table) {
    return first() || !filesOf(table).isEmpty();
  }

  List<WriterReport.Files> filesOf(TableName table) {
    return files.stream().filter(report -> report.table().equals(table)).toList();
  }
}
