package dev.refinery.chaos;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Lists a folder in which another process is creating and deleting files. */
final class FileTree {
  private FileTree() {}

  /** The files at any depth. {@link File} skips what has vanished, where a walk would throw. */
  static List<File> of(Path folder) {
    List<File> files = new ArrayList<>();
    File[] entries = folder.toFile().listFiles();
    for (File entry : entries == null ? new File[0] : entries) {
      if (entry.isFile()) {
        files.add(entry);
      } else {
        files.addAll(of(entry.toPath()));
      }
    }
    return files;
  }
}
