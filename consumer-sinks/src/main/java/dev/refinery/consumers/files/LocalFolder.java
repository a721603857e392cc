package dev.refinery.consumers.files;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.refinery.lake.LocalFileIo;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;

/** A folder on a disk. */
record LocalFolder(Path path) implements ExportFolder {
  private static final String DRAFT = ".refinery-manifest";
  private static final String LOCK_FILE = ".refinery-lock";

  /** A file lock excludes other processes, but not other threads. */
  private static final Interner<Path> THREAD_LOCKS = Interners.newWeakInterner();

  @Override
  public FileIO io() {
    return new LocalFileIo();
  }

  @Override
  public String location(String file) {
    return path.resolve(file).toString();
  }

  @Override
  public List<String> files() throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  @Override
  public void removeIfEmpty() throws IOException {
    delete(LOCK_FILE);
    if (files().isEmpty() && !Files.isSymbolicLink(path)) {
      Files.delete(path);
    }
  }

  @Override
  public void replace(String file, byte[] content) throws IOException {
    try (OutputStream draft = output(DRAFT).createOrOverwrite()) {
      draft.write(content);
    }
    Files.move(path.resolve(DRAFT), path.resolve(file), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void alone(Work work) throws IOException {
    Path folder = THREAD_LOCKS.intern(Files.createDirectories(path).toRealPath());
    synchronized (folder) {
      try (FileChannel processes =
          FileChannel.open(
              folder.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        processes.lock();
        work.run();
      }
    }
  }
}
