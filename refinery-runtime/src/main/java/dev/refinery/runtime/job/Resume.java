package dev.refinery.runtime.job;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Epochs;
import dev.refinery.lake.Lake;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.write.TargetTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * How a job gets going. The tables are the truth: a checkpoint is used only if it fits them, and
 * {@link Reason} lists all that makes a job start over.
 */
public sealed interface Resume {
  String epoch();

  /** Flink restores the job from a checkpoint. */
  sealed interface Restores extends Resume {
    String checkpoint();

    Commit last();
  }

  /** The checkpoint holds the state behind {@code last}, or behind a commit that follows it. */
  record FromCheckpoint(String epoch, String checkpoint, Commit last) implements Restores {}

  /**
   * Some {@link Part}s keep the state that they had at {@code last}, and the others start over.
   *
   * @param why the job could not simply go on
   */
  record Revise(String epoch, String checkpoint, Commit last, Set<String> kept, StartOver why)
      implements Restores {
    public String explanation() {
      return why.reason == Reason.PLAN_CHANGED
          ? "definitions or columns changed"
          : why.explanation().orElseThrow();
    }
  }

  /**
   * The job starts with empty state, and works all but its archives out again.
   *
   * @param subject the table or source that the reason is about, if any
   */
  record StartOver(String epoch, Reason reason, String subject) implements Resume {
    StartOver in(String another) {
      return new StartOver(another, reason, subject);
    }

    /** The reason in a user's words; a job's first start needs none. */
    public Optional<String> explanation() {
      return reason == Reason.NO_COMMIT
          ? Optional.empty()
          : Optional.of(reason.message.formatted(subject));
    }
  }

  /** Why a job starts over. {@link #find} sees the first six, and a job's planning the others. */
  enum Reason {
    /** The log is empty. */
    NO_COMMIT(""),
    /** The fingerprint is not that of the last commit. */
    PLAN_CHANGED("its definition, columns, parallelism or release changed"),
    /** The checkpoints are lost or stale, or a {@link PlanOutdated.Cause} has discarded them. */
    NO_CHECKPOINT("it has no usable checkpoint as new as its tables"),
    /** Another writer changed a table's rows, or moved those that an index points to. */
    TABLE_CHANGED("another writer changed %s"),
    /** A commit was torn, and the checkpoint that could finish it is gone. */
    TABLE_AHEAD("%s is ahead of its checkpoint"),
    /** The newest checkpoint is of a revision that never came to a commit. */
    REVISION_UNFINISHED("an earlier run was stopped while it built them"),
    /** By the user, or by a correction of the schemas that raw records name. */
    REBUILD("a rebuild was asked for"),
    /** Kafka has lost records, and the user has accepted that. */
    GAP_ACCEPTED("it goes on past a gap"),
    /** The records of the file's old content have to be left out. */
    FILE_REPLACED("a file of %s was replaced"),
    /** A consumer cannot work out the changes since its last commit. */
    INPUT_EXPIRED("the commit that it had reached has expired");

    private final String message;

    Reason(String message) {
      this.message = message;
    }
  }

  static Resume find(
      Lake lake,
      @Nullable Commit last,
      String fingerprint,
      List<TargetTable> targets,
      Checkpoints checkpoints) {
    if (last == null) {
      return checkpoints.startOver(Reason.NO_COMMIT, "");
    }
    if (!last.fingerprint().equals(fingerprint)) {
      return checkpoints.startOver(Reason.PLAN_CHANGED, "");
    }
    long newest = checkpoints.newest(last.epoch());
    if (newest < last.checkpoint()) {
      return checkpoints.startOver(Reason.NO_CHECKPOINT, "");
    }
    if (checkpoints.unfinished(last.epoch()).isPresent()) {
      return checkpoints.startOver(Reason.REVISION_UNFINISHED, "");
    }
    for (TargetTable target : targets) {
      Table table = lake.load(target.name());
      if (last.pauses(target.name())
          && Stamp.newest(table).filter(stamp -> stamp.epoch().equals(last.epoch())).isEmpty()) {
        // It has been paused for all of the epoch. Its first commit will check it.
        continue;
      }
      if (!target.fits(table)) {
        return checkpoints.startOver(Reason.TABLE_CHANGED, target.name().toString());
      }
      if (Stamp.newest(table)
              .filter(stamp -> stamp.checkpoint() <= newest)
              .filter(stamp -> stamp.commit() <= last.id() || stamp.epoch().equals(last.epoch()))
              .isEmpty()
          || !isOfLine(table, last)) {
        return checkpoints.startOver(Reason.TABLE_AHEAD, target.name().toString());
      }
    }
    return new FromCheckpoint(last.epoch(), checkpoints.of(last.epoch(), newest), last);
  }

  static boolean isOfLine(Table table, Commit commit) {
    return Stamp.newest(table)
        .filter(stamp -> Epochs.areOfOneLine(stamp.epoch(), commit.epoch()))
        .isPresent();
  }
}
