package dev.refinery.lake.commit;

import dev.refinery.lake.Commit;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Target;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Table;

/** How a job gets going. The tables are the truth: a checkpoint is used only if it fits them. */
public sealed interface Resume {
  String epoch();

  /** The checkpoint holds the state behind {@code last}, or behind a commit that follows it. */
  record FromCheckpoint(String epoch, String checkpoint, Commit last) implements Resume {}

  /** The job starts with empty state, and its first commit replaces all but its archives. */
  record StartOver(String epoch, Optional<String> reason) implements Resume {
    static StartOver because(String reason) {
      return new StartOver(UUID.randomUUID().toString(), Optional.of(reason));
    }
  }

  static Resume find(
      Lake lake, TableName log, String fingerprint, List<Target> targets, Checkpoints checkpoints) {
    Commit last = CommitLog.ensure(lake, log).last().orElse(null);
    if (last == null) {
      return new StartOver(UUID.randomUUID().toString(), Optional.empty());
    }
    if (!last.fingerprint().equals(fingerprint)) {
      return StartOver.because("its definition, columns, parallelism or release changed");
    }
    long newest = checkpoints.newest(last.epoch());
    if (newest < last.checkpoint()) {
      return StartOver.because("it has no usable checkpoint as new as its tables");
    }
    for (Target target : targets) {
      Table table = lake.load(target.name());
      if (!target.fits(table)) {
        return StartOver.because("another writer changed " + target.name());
      }
      if (Stamp.newest(table)
          .filter(stamp -> stamp.epoch().equals(last.epoch()) && stamp.checkpoint() <= newest)
          .isEmpty()) {
        return StartOver.because(target.name() + " is ahead of its checkpoint");
      }
    }
    return new FromCheckpoint(last.epoch(), checkpoints.of(last.epoch(), newest), last);
  }
}
