package dev.refinery.lake.commit;

import dev.refinery.lake.TableName;
import java.io.Serializable;
import java.util.List;

/**
 * The files of one checkpoint, and of the aborted ones just before it.
 *
 * @param batch names these files wherever they are committed
 * @param first whether it opens its epoch, and so replaces what the tables held
 */
record PendingCommit(
    long checkpoint, String batch, boolean first, Report.Reached reached, List<Report.Files> files)
    implements Serializable {

  List<Report.Files> filesOf(TableName table) {
    return files.stream().filter(report -> report.table().equals(table)).toList();
  }
}
