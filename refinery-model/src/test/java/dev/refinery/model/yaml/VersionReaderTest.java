package dev.refinery.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.Sql;
import dev.refinery.model.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionReaderTest {
  @TempDir Path folder;

  @Test
  void readsVersionsAndWhatAConsumerMayRead() throws IOException {
    Project project =
        read(
            """
            tables:
              sales:
                sql: SELECT 1
                versions:
                  1: [id, line_total AS total]
                  '2':
                    - id
                    - COALESCE(a, ')') AS b
            consumers:
              partner: {reads: sales_v1, tables: {t: {sql: SELECT 1}}}
              nobody: {reads: [], tables: {t: {sql: SELECT 1}}}
              anybody: {tables: {t: {sql: SELECT 1}}}
            """);

    List<Version> versions = project.tables().get(0).versions();
    assertThat(versions).extracting(Version::name).containsExactly("sales_v1", "sales_v2");
    assertThat(versions.get(1).columns().get(1))
        .extracting(Sql::text, Sql::place)
        .containsExactly("COALESCE(a, ')') AS b", new Place("refinery.yaml", 10, 11));
    assertThat(project.consumers())
        .extracting(consumer -> consumer.reads() == null ? "all" : consumer.reads().names() + "")
        .containsExactly("[sales_v1]", "[]", "all");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          v1: [id]                      | a version is a whole number
          1: []                         | at least one column
          1: [CONCAT(a, 'x', b) AS c]   | in double quotes
          1: [a = 'x,y' AS c]           | in double quotes
          2: [id]                       | is taken by
          """)
  void refuses(String version, String message) {
    String tables = "tables: {Sales_V2: {sql: SELECT 1}, sales: {sql: SELECT 1, versions: {%s}}}";
    assertThatThrownBy(() -> read(tables.formatted(version)))
        .hasMessageStartingWith("refinery.yaml:3")
        .hasMessageContaining(message);
  }

  private Project read(String yaml) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"), "name: shop\nsources: {orders: {}}\n" + yaml);
    return ProjectReader.read(folder, Map.of(), null);
  }
}
