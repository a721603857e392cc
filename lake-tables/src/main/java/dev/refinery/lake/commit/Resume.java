package dev.refinery.lake.commit;

import dev.refinery.lake.Commit;
import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.iceberg.Snapshot;

/** How a job gets going. The tables are the truth: a checkpoint is used only if it fits them. */
public sealed interface Resume {
  String epoch();

  /** The checkpoint holds the state behind {@code last}, or behind a commit that follows it. */
  record FromCheckpoint(String epoch, String checkpoint, Commit last) implements Resume {}

  /** The job starts with empty state, and its first commit replaces its derived tables. */
  record StartOver(String epoch, Optional<String> reason) implements Resume {
    public static StartOver because(String reason) {
      return new StartOver(UUID.randomUUID().toString(), Optional.of(reason));
    }
  }

  /** Looks for a fitting checkpoint under {@code checkpoints}, which has a folder per epoch. */
  static Resume find(
      Lake lake, TableName log, String fingerprint, List<Target> targets, String checkpoints) {
    Commit last = CommitLog.ensure(lake, log).last().orElse(null);
    if (last == null) {
      return new StartOver(UUID.randomUUID().toString(), Optional.empty());
    }
    if (!last.fingerprint().equals(fingerprint)) {
      return StartOver.because("its definition or its columns changed");
    }
    Path folder = new Path(checkpoints, last.epoch());
    long newest = newestCheckpoint(folder);
    if (newest < last.checkpoint()) {
      return StartOver.because("its checkpoint is missing or older than the tables");
    }
    for (Target target : targets) {
      Snapshot head = lake.load(target.name()).currentSnapshot();
      boolean ours =
          head != null
              && (head.snapshotId() == last.snapshot(target.name())
                  || Stamp.of(head)
                      .filter(stamp -> stamp.epoch().equals(last.epoch()))
                      .filter(stamp -> stamp.commit() > last.id() && stamp.checkpoint() <= newest)
                      .isPresent());
      if (!ours) {
        return StartOver.because(target.name() + " is not as its checkpoint left it");
      }
    }
    return new FromCheckpoint(last.epoch(), new Path(folder, "chk-" + newest).toString(), last);
  }

  /** Deletes the checkpoints of every other epoch, which no job can use again. */
  default void discardOtherEpochs(String checkpoints) {
    try {
      for (FileStatus folder : list(new Path(checkpoints))) {
        if (!folder.getPath().getName().equals(epoch())) {
          folder.getPath().getFileSystem().delete(folder.getPath(), true);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long newestCheckpoint(Path folder) {
    long newest = -1;
    try {
      for (FileStatus entry : list(folder)) {
        String name = entry.getPath().getName();
        // Flink writes _metadata last.
        if (name.matches("chk-\\d+")
            && folder.getFileSystem().exists(new Path(entry.getPath(), "_metadata"))) {
          newest = Math.max(newest, Long.parseLong(name.substring("chk-".length())));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return newest;
  }

  private static List<FileStatus> list(Path folder) throws IOException {
    FileSystem files = folder.getFileSystem();
    return files.exists(folder) ? List.of(files.listStatus(folder)) : List.of();
  }
}
