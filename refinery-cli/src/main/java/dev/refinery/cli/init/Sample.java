package dev.refinery.cli.init;

import static java.util.Objects.requireNonNull;

import dev.refinery.ingest.files.SourceFile;
import dev.refinery.model.FileInput;
import java.nio.file.Path;
import java.util.Set;

/**
 * What the first records of a file show.
 *
 * @param columns the names at their top level, in lower case; for Debezium's events, their table
 * @param records how many were looked at
 * @param bad how many of those are no objects
 */
record Sample(SourceFile file, ReadSettings reading, Set<String> columns, int records, int bad) {
  Path path() {
    return file.path();
  }

  Path folder() {
    return requireNonNull(path().getParent());
  }

  FileName name() {
    return FileName.ofFile(path());
  }

  /** Whether the whole file is one record. */
  boolean isDocument() {
    return records == 1
        && reading.records() == null
        && (reading.format() == FileInput.Format.JSON || reading.format() == FileInput.Format.XML);
  }
}
