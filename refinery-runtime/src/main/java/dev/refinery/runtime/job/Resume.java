package dev.refinery.runtime.job;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.write.TargetTable;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** How a job gets going. The tables are the truth: a checkpoint is used only if it fits them. */
public sealed interface Resume {
  String epoch();

  /** The checkpoint holds the state behind {@code last}, or behind a commit that follows it. */
  record FromCheckpoint(String epoch, String checkpoint, Commit last) implements Resume {}

  /** The job starts with empty state, and its first commit replaces all but its archives. */
  record StartOver(String epoch, Optional<String> reason) implements Resume {}

  static Resume find(
      Lake lake,
      @Nullable Commit last,
      String fingerprint,
      List<TargetTable> targets,
      Checkpoints checkpoints) {
    if (last == null) {
      return new StartOver(checkpoints.log().newId(), Optional.empty());
    }
    if (!last.fingerprint().equals(fingerprint)) {
      return checkpoints.startOver("its definition, columns, parallelism or release changed");
    }
    long newest = checkpoints.newest(last.epoch());
    if (newest < last.checkpoint()) {
      return checkpoints.startOver("it has no usable checkpoint as new as its tables");
    }
    for (TargetTable target : targets) {
      Table table = lake.load(target.name());
      if (!target.fits(table)) {
        return checkpoints.startOver("another writer changed " + target.name());
      }
      if (Stamp.newest(table)
          .filter(stamp -> stamp.epoch().equals(last.epoch()) && stamp.checkpoint() <= newest)
          .isEmpty()) {
        return checkpoints.startOver(target.name() + " is ahead of its checkpoint");
      }
    }
    return new FromCheckpoint(last.epoch(), checkpoints.of(last.epoch(), newest), last);
  }
}
