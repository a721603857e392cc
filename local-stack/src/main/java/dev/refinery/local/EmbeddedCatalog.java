package dev.refinery.local;

import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** Iceberg's JDBC catalog in a SQLite file, with the warehouse beside it. */
public final class EmbeddedCatalog {
  private static final String DATABASE = "catalog.db";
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
    String database = folder.resolve(DATABASE).toUri().getRawPath();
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

  /** Asking creates nothing, unlike opening it. */
  public static boolean exists(Path stateFolder) {
    return Files.exists(stateFolder.resolve(DATABASE));
  }

  /** Iceberg stores absolute paths, so a copied project would write to the original's tables. */
  public static void requireUnmoved(Path stateFolder) {
    Map<String, String> properties = properties(stateFolder);
    String warehouse = properties.get("warehouse") + "/";
    try (Connection catalog = DriverManager.getConnection(properties.get("uri"));
        ResultSet created = catalog.getMetaData().getTables(null, null, "iceberg_tables", null);
        Statement statement = catalog.createStatement()) {
      if (!created.next()) {
        return;
      }
      try (ResultSet table =
          statement.executeQuery(
              "SELECT metadata_location FROM iceberg_tables ORDER BY rowid LIMIT 1")) {
        if (table.next() && !table.getString(1).startsWith(warehouse)) {
          throw RefineryException.failed(
              ("%s was moved or copied: its catalog points to %s. Move the project back, or delete"
                      + " .refinery to start again from the files.")
                  .formatted(stateFolder, table.getString(1)));
        }
      }
    } catch (SQLException e) {
      throw RefineryException.failed(
          "Cannot read the catalog in " + stateFolder + ": " + e.getMessage(), e);
    }
  }
}
