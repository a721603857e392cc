package dev.refinery.lake.commit;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import java.io.Serializable;

/**
 * Work that follows a job's commits, such as bringing a database up to date. It must be idempotent.
 */
public interface AfterCommit extends Serializable {
  AfterCommit NOTHING = (lake, commit) -> {};

  void run(Lake lake, Commit commit);
}
