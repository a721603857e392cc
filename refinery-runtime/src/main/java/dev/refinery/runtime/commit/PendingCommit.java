package dev.refinery.runtime.commit;

import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import java.io.Serializable;
import java.util.List;

/**
 * The files of one checkpoint, and of the aborted ones just before it.
 *
 * @param batch names these files wherever they are committed
 * @param previous the checkpoint of the commit before it in its epoch, or 0
 */
record PendingCommit(
    long checkpoint,
    String batch,
    long previous,
    WriterReport.Reached reached,
    List<WriterReport.Files> files)
    implements Serializable {

  /** Whether it opens its epoch, and so replaces what the tables held. */
  boolean first() {
    return previous == 0;
  }

  List<WriterReport.Files> filesOf(TableName table) {
    return files.stream().filter(report -> report.table().equals(table)).toList();
  }
}
