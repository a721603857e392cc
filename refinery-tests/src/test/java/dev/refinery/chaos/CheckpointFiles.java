package dev.refinery.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.refinery.testing.FileTree;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What can happen to the checkpoints of all of a project's jobs. */
record CheckpointFiles(Path folder) {
  private static final String METADATA = "_metadata";

  enum Damage {
    ALL_FILES_CUT_SHORT,
    METADATA_ZEROED,
    METADATA_DELETED
  }

  static CheckpointFiles of(Path project) {
    return new CheckpointFiles(project.resolve(".refinery/checkpoints"));
  }

  /** As a backup of a running job would, it misses the files that are deleted meanwhile. */
  Map<Path, byte[]> backUp() throws IOException {
    Map<Path, byte[]> backup = new HashMap<>();
    for (File file : FileTree.of(folder)) {
      try {
        backup.put(file.toPath(), Files.readAllBytes(file.toPath()));
      } catch (NoSuchFileException deleted) {
        continue;
      }
    }
    return backup;
  }

  void restore(Map<Path, byte[]> backup) throws IOException {
    delete();
    for (Map.Entry<Path, byte[]> file : backup.entrySet()) {
      MoreFiles.createParentDirectories(file.getKey());
      Files.write(file.getKey(), file.getValue());
    }
  }

  void delete() throws IOException {
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  void damage(Damage damage) throws IOException {
    List<File> files =
        FileTree.of(folder).stream()
            .filter(file -> damage == Damage.ALL_FILES_CUT_SHORT || file.getName().equals(METADATA))
            .toList();
    assertThat(files).as("The checkpoints to damage").isNotEmpty();
    for (File file : files) {
      Path path = file.toPath();
      byte[] bytes = Files.readAllBytes(path);
      switch (damage) {
        case ALL_FILES_CUT_SHORT -> Files.write(path, Arrays.copyOf(bytes, bytes.length / 2));
        case METADATA_ZEROED -> Files.write(path, new byte[bytes.length]);
        case METADATA_DELETED -> Files.delete(path);
      }
    }
  }

  /** The highest id of a checkpoint that is there now, or 0. */
  long newest() {
    return FileTree.of(folder).stream()
        .filter(file -> file.getName().equals(METADATA))
        .mapToLong(file -> Long.parseLong(file.getParent().replaceFirst(".*chk-", "")))
        .max()
        .orElse(0);
  }
}
