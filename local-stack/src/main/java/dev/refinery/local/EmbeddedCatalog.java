package dev.refinery.local;

import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Iceberg's JDBC catalog in a SQLite file, with the warehouse beside it. */
public final class EmbeddedCatalog {
  private static final int BUSY_TIMEOUT_MILLIS = 30_000;

  private EmbeddedCatalog() {}

  /** The catalog's properties. Creates {@code stateFolder}, because SQLite does not. */
  public static Map<String, String> properties(Path stateFolder) {
    Path folder = stateFolder.toAbsolutePath().normalize();
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw RefineryException.failed("Cannot create the folder " + folder + ": " + e, e);
    }
    // SQLite takes an escaped URI, but Hadoop takes a location literally.
    String database = folder.resolve("catalog.db").toUri().getRawPath();
    return Map.of(
        "type",
        "jdbc",
        "uri",
        "jdbc:sqlite:file:" + database + "?busy_timeout=" + BUSY_TIMEOUT_MILLIS,
        "jdbc.schema-version",
        "V1",
        "warehouse",
        "file://" + folder.resolve("warehouse"));
  }
}
