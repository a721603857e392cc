package dev.refinery.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedCatalogTest {
  @Test
  void opensInAFolderWithAnAwkwardName(@TempDir Path parent) throws SQLException {
    Path folder = parent.resolve("a b?c=1&d#e%41");
    Map<String, String> properties = EmbeddedCatalog.properties(folder);

    try (Connection connection = DriverManager.getConnection(properties.get("uri"));
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (a)");
      ResultSet timeout = statement.executeQuery("PRAGMA busy_timeout");
      assertThat(timeout.getInt(1)).isEqualTo(30_000);
    }
    assertThat(folder.resolve("catalog.db")).isNotEmptyFile();
    assertThat(properties).containsEntry("warehouse", "file://" + folder + "/warehouse");
  }
}
