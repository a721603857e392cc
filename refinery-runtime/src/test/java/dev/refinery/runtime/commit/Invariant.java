package dev.refinery.runtime.commit;

/** What a {@link Simulation} holds the commit protocol to. */
enum Invariant {
  /** Each row of the log names snapshots that hold exactly the input up to its offsets. */
  LOG_NAMES_THE_BATCH_ANSWER,
  /** So does each of a job's snapshots, up to the offsets in its summary. */
  SNAPSHOT_IS_THE_BATCH_ANSWER,
  /** While a row fails, its table gets no snapshot, and the log names its last good commit. */
  PAUSED_TABLE_STAYS,

  /** No snapshot holds a row twice, and no batch is added to a table twice. */
  NOTHING_IS_COMMITTED_TWICE,
  /**
   * A run that has lost the log adds no row to it. On the other tables it can only finish the batch
   * that it had begun, and never on top of its successor's.
   */
  FORMER_OWNER_COMMITS_NOTHING,
  /** The log keeps its rows, its ids rise by one, and its offsets never fall. */
  LOG_NEVER_GOES_BACK,
  /** Every file that a committed snapshot names is there. */
  NO_LIVE_FILE_IS_MISSING,
  /** Only a fault that is not {@link Fault#MILD} makes a job start over. */
  MILD_FAULTS_KEEP_THE_STATE,
  /** A run fails only with an injected error, a conflict, an outdated plan or a takeover. */
  FAILURES_ARE_EXPECTED,
  /** Once the faults stop, one run brings the log and every table to the end of the input. */
  CATCHES_UP;

  /** An error, so that no handler of the product's takes it for a failure to recover from. */
  static final class Broken extends AssertionError {
    private static final long serialVersionUID = 1L;

    private Broken(String message) {
      super(message);
    }
  }

  void check(boolean holds, String format, Object... values) {
    if (!holds) {
      throw broken(format.formatted(values));
    }
  }

  Broken broken(String how) {
    return new Broken(this + " is broken: " + how);
  }
}
