package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class DropTest {
  private static final String KEPT = "sources:\n  items: {key: [id]}\n";
  private static final String VISITS = "  visits: {files: in/*.csv, key: [id], history: true}\n";
  private static final String REST =
      """
      tables:
        listed: {key: [id], publish: true, sql: "SELECT id FROM items"}
      consumers:
        mart:
          to: [{type: jdbc}, {type: files, path: out}]
          tables:
            kinds: {key: [id], sql: "SELECT id, kind FROM items"}
      """;

  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  @Test
  void itDeletesWhatRefineryMadeForWhatIsGoneAndNothingElse() throws Exception {
    try (EmbeddedRegistry registry = EmbeddedRegistry.start(shop.folder().resolve("registry"))) {
      shop.registry("url", registry.url());
      dropAndAddAgain();
    }
  }

  private void dropAndAddAgain() throws Exception {
    Files.writeString(
        Files.createDirectories(shop.folder().resolve("in")).resolve("a.csv"), "id,page\n7,home\n");
    shop.define(KEPT + VISITS + REST).send("1 a 10");
    shop.run();
    Path listed = Path.of(URI.create(shop.table("listed").location()));
    Path foreign = Files.writeString(listed.resolve("data/theirs.parquet"), "");
    Path note = Files.writeString(shop.folder().resolve("out/kinds/note.txt"), "");
    mart("CREATE TABLE theirs (id int)");
    assertRefused(2, "The project has listed", "listed");

    shop.write(KEPT);
    assertRefused(2, "Nothing is left of", "listed", "lsted");
    assertThat(shop.call("status").out())
        .contains(
            "refinery drop " + shop.qualified("listed"),
            "refinery drop " + shop.qualified("raw.visits"),
            "refinery drop " + shop.name() + "_mart");
    assertThat(shop.call("drop", "listed", "visits", "mart").succeeded().err())
        .contains("the topic " + shop.name() + ".raw.visits", "listed from phase 1 (kafka)");

    assertThat(shop.warehouse().tableNames())
        .noneMatch(name -> name.matches(".*(listed|visits|mart).*"));
    assertThat(filesIn(listed)).containsExactly(foreign);
    assertThat(filesIn(shop.folder().resolve("out"))).containsExactly(note);
    assertThat(filesIn(shop.state().resolve("warehouse")))
        .noneMatch(file -> file.toString().contains("visits"));
    assertThat(mart("SELECT name FROM sqlite_master WHERE type = 'table'"))
        .containsExactlyInAnyOrder("theirs", "_refinery_tables");
    assertThat(shop.call("status").out()).doesNotContain("refinery drop");

    shop.write(KEPT + VISITS + REST);
    shop.run();
    shop.assertRows("visits", "7 home");
    shop.call("verify").succeeded();
  }

  @Test
  void theTablesOfAProjectThatSharesANamespaceAreNoLeftovers() throws Exception {
    shop.define(Scenario.ITEMS_AND_TOTALS + Scenario.MART).send("1 a 10");
    shop.run();
    Path yaml = shop.folder().resolve("refinery.yaml");
    Files.writeString(
        yaml,
        Files.readString(yaml)
            .replace("name: " + shop.name(), "name: " + shop.name() + "_mart")
            .replace(Scenario.TOTALS + Scenario.MART, ""));
    shop.run();

    assertThat(shop.call("drop", "doubled").err()).contains("Nothing is left of");
    shop.assertRows("mart.doubled", "a 20");
  }

  private void assertRefused(int status, String words, String... names) {
    Result result =
        shop.call(Stream.concat(Stream.of("drop"), Stream.of(names)).toArray(String[]::new));
    assertThat(result.status()).isEqualTo(status);
    assertThat(result.err()).contains(words);
    shop.assertRows("listed", "1");
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private List<String> mart(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Connection mart =
            DriverManager.getConnection("jdbc:sqlite:" + shop.state().resolve("mart.db"));
        Statement statement = mart.createStatement()) {
      if (statement.execute(sql)) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getString(1));
        }
      }
    }
    return values;
  }
}
