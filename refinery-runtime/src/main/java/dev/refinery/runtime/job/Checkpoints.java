package dev.refinery.runtime.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Epochs;
import dev.refinery.lake.TableMark;
import dev.refinery.rows.Codec;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder of one job's checkpoints, which has a folder for each line of epochs. A project of the
 * same name in another catalog may have its own there too.
 *
 * @param log the mark of the job's log, with which the names of its epochs start
 * @param committed the epoch of the log's last commit, which is the job's whatever its name
 */
public record Checkpoints(String folder, TableMark log, Optional<String> committed) {
  public static final String COMMITTER_UID = "commit";

  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
  private static final String PREFIX = "chk-";

  Resume.StartOver startOver(Resume.Reason reason, String subject) {
    return new Resume.StartOver(log.newId(), reason, subject);
  }

  String of(String epoch) {
    return folder + "/" + Epochs.lineOf(epoch);
  }

  String of(String epoch, long checkpoint) {
    return of(epoch) + "/" + PREFIX + checkpoint;
  }

  /** Where the newest checkpoint of an epoch's line is, if it has any. */
  public String newestOf(String epoch) {
    return of(epoch, newest(epoch));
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

  /** Deletes the checkpoints of the job's lines that match. */
  public void discard(Predicate<String> epochs) {
    try {
      for (String line : lines()) {
        if (epochs.test(line)) {
          Path path = new Path(of(line));
          path.getFileSystem().delete(path, true);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> lines() {
    try {
      return list(new Path(folder)).stream()
          .map(entry -> entry.getPath().getName())
          .filter(
              line -> log.starts(line) || committed.map(Epochs::lineOf).equals(Optional.of(line)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** That of a line's newest checkpoint, unless the log's last commit is of its epoch. */
  Optional<Opening> unfinished(String line) {
    return ofCommitter(line, Opening.STATE, Opening.TYPE)
        .filter(opening -> !committed.equals(Optional.of(opening.epoch())));
  }

  /** The value of one of the committer's states in the newest checkpoint of an epoch's line. */
  public <T> Optional<T> ofCommitter(String epoch, String state, Codec<T> codec) {
    long newest = newest(epoch);
    try {
      for (OperatorState committer :
          newest < 0
              ? List.<OperatorState>of()
              : statesIn(of(epoch, newest), COMMITTER_UID::equals)) {
        for (OperatorStateHandle handle : committer.getState(0).getManagedOperatorState()) {
          for (long offset :
              requireNonNull(handle.getStateNameToPartitionOffsets().get(state)).getOffsets()) {
            try (FSDataInputStream in = handle.openInputStream()) {
              in.seek(offset);
              return Optional.of(codec.read(new DataInputViewStreamWrapper(in)));
            }
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      // It may be damaged, or an earlier release's. A job that restores it will find out.
      LOG.debug("The newest checkpoint of {} has no state {}", epoch, state, e);
    }
    return Optional.empty();
  }

  /** The states in a checkpoint of the operators whose uids match. */
  static List<OperatorState> statesIn(String checkpoint, Predicate<String> uids)
      throws IOException {
    Path metadata = new Path(checkpoint, "_metadata");
    try (DataInputStream in = new DataInputStream(metadata.getFileSystem().open(metadata))) {
      return org.apache.flink.runtime.checkpoint.Checkpoints.loadCheckpointMetadata(
              in, Checkpoints.class.getClassLoader(), checkpoint)
          .getOperatorStates()
          .stream()
          .filter(state -> state.getOperatorUid().filter(uids).isPresent())
          .toList();
    }
  }

  private static List<FileStatus> list(Path path) throws IOException {
    FileSystem files = path.getFileSystem();
    return files.exists(path) ? List.of(files.listStatus(path)) : List.of();
  }
}
