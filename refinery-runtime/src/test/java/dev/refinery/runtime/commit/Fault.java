package dev.refinery.runtime.commit;

import java.util.EnumSet;
import java.util.Set;

/** What a {@link Simulation} can inject. */
enum Fault {
  CRASH_BEFORE_STEP,
  CRASH_AFTER_COMMIT,
  READ_UNANSWERED,
  COMMIT_REFUSED,
  REPLY_LOST_NOT_LANDED,
  REPLY_LOST_LANDED,
  /** The client has sent it again, and is told of a conflict with itself. */
  REPLY_LOST_RETRY_REFUSED,
  CHECKPOINT_ABORTED,
  /** Flink does not promise to tell operators that a checkpoint is complete. */
  NOTIFICATION_LOST,
  CLAIM_WITHDRAWN,

  /** It lands some steps later, unless the table has moved by then. */
  REPLY_LOST_LANDS_LATE,
  /** A new run starts, and the old one goes on until it notices. */
  TAKEOVER,
  OTHER_ENGINE_COMPACTS,
  OTHER_ENGINE_ADDS_ROW,
  CHECKPOINTS_LOST,
  CHECKPOINT_STALE,
  UNCOMMITTED_FILES_DELETED,
  CATALOG_RESTORED,
  DEFINITION_CHANGED;

  /** Those that must not cost a job its state. */
  static final Set<Fault> MILD = EnumSet.range(CRASH_BEFORE_STEP, CLAIM_WITHDRAWN);
}
