package dev.refinery.runtime.commit;

import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files of one checkpoint, and of the aborted ones just before it.
 *
 * @param batch names these files wherever they are committed
 * @param previous what the commits before it in its epoch have left
 * @param date null where no table uses CURRENT_DATE
 */
record PendingCommit(
    long checkpoint,
    String batch,
    CommitChain previous,
    WriterReport.Reached reached,
    @Nullable LocalDate date,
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
