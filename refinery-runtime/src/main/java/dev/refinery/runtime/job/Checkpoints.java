package dev.refinery.runtime.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Epochs;
import dev.refinery.lake.TableMark;
import dev.refinery.runtime.commit.Committer;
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

  /** That of a line's newest checkpoint, if its epoch has not had a commit as the log's last. */
  Optional<Opening> unfinished(String line) {
    long newest = newest(line);
    try {
      for (OperatorState committer :
          newest < 0
              ? List.<OperatorState>of()
              : statesIn(of(line, newest), Committer.UID::equals)) {
        for (OperatorStateHandle handle : committer.getState(0).getManagedOperatorState()) {
          for (long offset :
              requireNonNull(handle.getStateNameToPartitionOffsets().get(Opening.STATE))
                  .getOffsets()) {
            try (FSDataInputStream in = handle.openInputStream()) {
              in.seek(offset);
              return Optional.of(Opening.TYPE.read(new DataInputViewStreamWrapper(in)))
                  .filter(it -> !committed.equals(Optional.of(it.epoch())));
            }
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      // It may be damaged, or an earlier release's. A job that restores it will find out.
      LOG.debug("The newest checkpoint of {} does not describe itself", line, e);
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
