package dev.refinery.ingest.files;

import java.nio.file.Path;

/** Stores a copy of a file that is being landed. */
@FunctionalInterface
public interface FileKeeper {
  /**
   * Called before the file's transaction commits, and again if that transaction is repeated.
   *
   * @param relativeName relative to the project; it may start with {@code ../}
   * @param sha256 of the file's bytes, in hex
   */
  void keep(String relativeName, String sha256, Path file);
}
