package dev.refinery.runtime.follow;

import dev.refinery.lake.TableName;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.flow.Inlet;
import java.io.Serializable;

/**
 * What {@link FollowCommits} sends to the first stage. Those with the same route go to one subtask,
 * in order.
 */
sealed interface CommitMessage extends Inlet.Message, Serializable {
  int route();

  /** A file to read. */
  record File(TableName table, int route, FileChange change) implements CommitMessage {
    @Override
    public String inlet() {
      return table.toString();
    }
  }

  /** For the committer: the commit that the files so far add up to. */
  record Step(WriterReport.Reached reached) implements CommitMessage {
    static final String INLET = "commits";

    @Override
    public int route() {
      return 0;
    }

    @Override
    public String inlet() {
      return INLET;
    }
  }
}
