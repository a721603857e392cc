package dev.refinery.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Lists a folder in which another process may be creating and deleting files. */
public final class FileTree {
  private FileTree() {}

  /** The files at any depth. {@link File} skips what has vanished, where a walk would throw. */
  public static List<File> of(Path folder) {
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

  /** The same files as paths, sorted. */
  public static List<Path> filesIn(Path folder) {
    return of(folder).stream().map(File::toPath).sorted().toList();
  }
}
