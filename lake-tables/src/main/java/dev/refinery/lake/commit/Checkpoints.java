package dev.refinery.lake.commit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** The folder of one job's checkpoints, which has a folder for each epoch. */
public record Checkpoints(String folder) {
  private static final String PREFIX = "chk-";

  String of(String epoch) {
    return folder + "/" + epoch;
  }

  String of(String epoch, long checkpoint) {
    return of(epoch) + "/" + PREFIX + checkpoint;
  }

  /** The id of the epoch's newest complete checkpoint, or -1. */
  long newest(String epoch) {
    long newest = -1;
    try {
      for (FileStatus entry : list(new Path(of(epoch)))) {
        Path path = entry.getPath();
        // Flink writes _metadata last.
        if (path.getName().matches(PREFIX + "\\d+")
            && path.getFileSystem().exists(new Path(path, "_metadata"))) {
          newest = Math.max(newest, Long.parseLong(path.getName().substring(PREFIX.length())));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return newest;
  }

  /** Deletes the checkpoints of the epochs that match. */
  public void discard(Predicate<String> epochs) {
    try {
      for (FileStatus entry : list(new Path(folder))) {
        if (epochs.test(entry.getPath().getName())) {
          entry.getPath().getFileSystem().delete(entry.getPath(), true);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<FileStatus> list(Path path) throws IOException {
    FileSystem files = path.getFileSystem();
    return files.exists(path) ? List.of(files.listStatus(path)) : List.of();
  }
}
