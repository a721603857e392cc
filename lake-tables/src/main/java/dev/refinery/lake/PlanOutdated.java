package dev.refinery.lake;

import static dev.refinery.lake.PlanOutdated.Remedy.DISCARD_CHECKPOINTS;
import static dev.refinery.lake.PlanOutdated.Remedy.KEEP_CHECKPOINTS;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * Stops a job whose plan does not fit the data or the tables any more. The supervisor plans again,
 * and the {@link Cause} decides whether the job's checkpoints survive that.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class PlanOutdated extends RuntimeException {
  private static final long serialVersionUID = 2L;

  /** What becomes of the job's state. */
  public enum Remedy {
    /** The state is sound. The next job resumes from it, if it fits the new plan. */
    KEEP_CHECKPOINTS,
    /** The state is unfit in a way that planning may not see. The next job starts over. */
    DISCARD_CHECKPOINTS
  }

  /** Every reason to plan again, with its remedy and its message. */
  public enum Cause {
    /** An application's supervisor cannot cancel its job, so it withdraws the claim on the log. */
    CLAIM_WITHDRAWN(
        KEEP_CHECKPOINTS, "its supervisor has ended this job, to start it with a new plan"),
    /** It has been stopped, but may have committed after the new plan was made. */
    EARLIER_JOB_RUNNING(KEEP_CHECKPOINTS, "an earlier job was still running"),
    /** After a JobManager's failover, Flink restored a job that is not the planned one. */
    RECOVERED_JOB_UNFIT(KEEP_CHECKPOINTS, "the job that Flink recovered does not fit the tables"),
    /** A captured database table has another primary key. */
    SOURCE_KEY_CHANGED(KEEP_CHECKPOINTS, "source %s has the key %s"),
    /** A record has a field, type or trait that the plan lacks. It has not been applied. */
    RECORD_OUTGREW_PLAN(KEEP_CHECKPOINTS, "source %s: %s"),
    /** A record begins the new content of a file that has landed before. */
    FILE_REPLACED(KEEP_CHECKPOINTS, "%s has new content"),
    /** Kafka may have dropped a tombstone unread. The next plan looks for lost deletes. */
    BEHIND_COMPACTION(KEEP_CHECKPOINTS, "the job fell behind the compaction of %s"),

    /** A job that starts over could not compare its rows with the stored ones. */
    ROWS_UNREADABLE(KEEP_CHECKPOINTS, "the stored rows of %s cannot be read"),

    /** A consumer with empty state has no commit of phase 1 to begin at. */
    INPUT_PAUSED(KEEP_CHECKPOINTS, "%s is paused"),

    /**
     * Kafka has lost records that the job was to read. The next plan finds the gap, and halts their
     * source.
     */
    TOPIC_GONE(KEEP_CHECKPOINTS, "the topic %s is gone"),
    /** The same, where another topic has the name. */
    TOPIC_REPLACED(KEEP_CHECKPOINTS, "the topic %s was replaced"),
    /** The same, where its offsets are before the start of a partition, or past its end. */
    OFFSETS_GONE(KEEP_CHECKPOINTS, "Kafka does not have the offsets %s"),
    /** The supervisor has made a commit that an earlier plan's job had left half made. */
    COMMIT_FINISHED(KEEP_CHECKPOINTS, "the last run's commit had to be finished first"),
    /** A commit has gone on without a table that another engine changed. That starts over. */
    TABLE_OVERTAKEN(KEEP_CHECKPOINTS, "another writer changed %s"),
    /** A consumer's state holds values of a column that has been replaced. */
    INPUT_COLUMN_CHANGED(KEEP_CHECKPOINTS, "the column %s of %s changed"),
    /** Flink failed to restore from it. */
    CHECKPOINT_UNREADABLE(DISCARD_CHECKPOINTS, "the checkpoint cannot be read"),
    /** The log lacks a commit that the state has made, as after a restore from a backup. */
    CATALOG_BEHIND(DISCARD_CHECKPOINTS, "the catalog is older than the checkpoint"),
    /** The log has a commit that the state never made: two runs took checkpoints in one epoch. */
    CHECKPOINT_FORKED(DISCARD_CHECKPOINTS, "the checkpoint is not of the run that committed last"),
    /** The checkpoint has a commit for an earlier plan that the log has not got. */
    COMMIT_UNFINISHED(DISCARD_CHECKPOINTS, "the last run ended in the middle of a commit"),

    /** The state's index and counts describe a snapshot that is not the table's head. */
    TABLE_CHANGED(DISCARD_CHECKPOINTS, "another writer changed %s"),
    /** A load keeps its place in a list of files, and another engine has rewritten them. */
    LOAD_REWRITTEN(DISCARD_CHECKPOINTS, "the files of an unfinished load were rewritten"),
    /** Something took a checkpoint's files for orphans. */
    FILES_DELETED(DISCARD_CHECKPOINTS, "files of %s were deleted before they were committed"),
    /** Phase 1 has stopped writing a table that a consumer follows. */
    INPUT_MISSING(DISCARD_CHECKPOINTS, "%s is not in commit %s"),
    /** A consumer cannot work out the changes since the snapshot that its state reflects. */
    INPUT_EXPIRED(DISCARD_CHECKPOINTS, "a snapshot of %s has expired");

    private final Remedy remedy;
    private final String message;

    Cause(Remedy remedy, String message) {
      this.remedy = remedy;
      this.message = message;
    }

    public Remedy remedy() {
      return remedy;
    }
  }

  private final Cause why;

  /** {@code subjects} fill the gaps in the cause's message. */
  public PlanOutdated(Cause why, Object... subjects) {
    super(why.message.formatted(subjects));
    this.why = why;
  }

  public static PlanOutdated changedByAnother(TableName table) {
    return new PlanOutdated(Cause.TABLE_CHANGED, table);
  }

  public Cause why() {
    return why;
  }
}
