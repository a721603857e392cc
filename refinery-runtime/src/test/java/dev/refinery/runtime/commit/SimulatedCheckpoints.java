package dev.refinery.runtime.commit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Flink's storage of checkpoints, which all runs share. The folders are real, as the product lists
 * and deletes them; what they would hold stays in memory.
 */
final class SimulatedCheckpoints {
  record Checkpoint(long id, SimulatedWriters.State writers, CommitQueue.State committer) {}

  private final Path root;
  private final Map<Path, Checkpoint> contents = new HashMap<>();
  private final List<Path> written = new ArrayList<>();

  SimulatedCheckpoints(Path root) {
    this.root = root;
  }

  String root() {
    return root.toString();
  }

  /** Returns false if another job has used the id; Flink then aborts the checkpoint. */
  boolean write(Path folder, Checkpoint checkpoint) {
    if (Files.exists(folder)) {
      return false;
    }
    create(folder);
    contents.put(folder, checkpoint);
    written.add(folder);
    return true;
  }

  Optional<Checkpoint> read(Path folder) {
    return Optional.ofNullable(contents.get(folder)).filter(kept -> Files.exists(folder));
  }

  void delete(Path folder) {
    folder.resolve("_metadata").toFile().delete();
    folder.toFile().delete();
  }

  /** Returns whether there was any. */
  boolean loseAll() {
    List<Path> kept = written.stream().filter(Files::exists).toList();
    kept.forEach(this::delete);
    return !kept.isEmpty();
  }

  /** Leaves only one that is {@code back} checkpoints old. Returns whether there was one. */
  boolean goBack(int back) {
    if (written.size() <= back) {
      return false;
    }
    loseAll();
    create(written.get(written.size() - 1 - back));
    return true;
  }

  private static void create(Path folder) {
    try {
      Files.createFile(Files.createDirectories(folder).resolve("_metadata"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
