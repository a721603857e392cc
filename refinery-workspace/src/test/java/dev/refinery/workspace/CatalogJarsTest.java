package dev.refinery.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogJarsTest {

  @Test
  void aCatalogIsLoadedFromTheProjectsLib(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        """
        name: shop
        sources: {orders: {key: [id]}}
        profiles:
          own:
            catalog: {catalog-impl: OwnCatalog, uri: "jdbc:sqlite:${D}/own.db", warehouse: "file://${D}/lake"}
        """);
    Workspace workspace =
        new Workspace(ProjectReader.read(folder, Map.of("D", folder.toString()), "own"), "own");
    assertThatThrownBy(workspace::openLake).hasMessageContainingAll("OwnCatalog", "lib/");

    Path source =
        Files.writeString(
            folder.resolve("OwnCatalog.java"),
            "public class OwnCatalog extends org.apache.iceberg.jdbc.JdbcCatalog {}");
    Path jar = Files.createDirectory(folder.resolve("lib")).resolve("own.jar");
    run("javac", "-proc:none", source.toString());
    run("jar", "cf", jar.toString(), "-C", folder.toString(), "OwnCatalog.class");

    try (Lake lake = workspace.openLake()) {
      CommitLog.ensure(lake, TableName.commits("shop"));
      assertThat(lake.list("shop_audit")).containsExactly(TableName.commits("shop"));
    }
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
