package dev.refinery.commands;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.model.ProjectSchema;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.TestRefinery.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
  private static final String PROJECT =
      """
      name: shop
      sources:
        orders: {files: orders/*.csv, key: [id]}
        visits: {files: visits/*.csv}
      tables:
        sales: {key: [id], sql: "SELECT id, amount FROM orders", versions: {1: [id, amount]}}
        pages: {sql: SELECT page FROM visits}
      consumers:
        mart: {tables: {big: {key: [id], sql: "SELECT id, amount FROM sales WHERE amount > 5"}}}
      """;

  @TempDir Path folder;

  @Test
  void saysWhatTheNextRunDoesAndChangesNothing() throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery
          .write("refinery.yaml", PROJECT)
          .write("orders/1.csv", "id,amount\n1,4\n2,7\n")
          .write("visits/1.csv", "page\nhome\n");
      assertThat(check(refinery).succeeded().out())
          .isEqualTo(
              """
              + shop.orders    new source; lands 2 records from 1 file (orders/1.csv)
              + shop.visits    new source; lands 1 record from 1 file (visits/1.csv)
              + shop.sales     new table
              + shop.pages     new table
              + shop.sales_v1  new view
              + shop_mart.big  new table
              No mistakes. Nothing has changed yet. To go ahead: refinery run -p %s
              """
                  .formatted(folder));

      refinery.call("run").succeeded();
      assertThat(check(refinery).succeeded().out())
          .isEqualTo("No mistakes, no new files, and nothing to build again.\n");

      assertRefusals(refinery);

      refinery
          .write(
              "refinery.yaml",
              PROJECT
                  .replace("csv}", "csv, expect: {known: page <> ''}}")
                  .replace("amount FROM orders", "amount, colour FROM orders")
                  .replace("{1: [id, amount]}", "{2: [id]}")
                  .replace("pages:", "seen:"))
          .write("orders/2.csv", "id,amount,colour\n3,9,red\n");
      String said = check(refinery).succeeded().out();
      assertThat(said)
          .startsWith(
              """
              ~ shop.orders    gains colour; lands 1 record from 1 file (orders/2.csv)
              ~ shop.visits    its key, order, pins or rules changed
              ~ shop.sales     its SQL changed; gains colour
              + shop.seen      new table
              - shop.pages     is no longer kept up to date; its rows stay
              + shop.sales_v2  new view
              - shop.sales_v1  the view is dropped
              Phase 1 builds only these tables: definitions or columns changed.
                from the raw layer: visits
                by their SQL: sales, seen
              Consumer mart goes on, and takes the rows that differ.
              """);

      Running run = refinery.follow().awaitFollowing();
      assertThat(refinery.call("check").succeeded().out())
          .doesNotContain("lands", "its SQL changed");
      assertThat(run.stop().err())
          .contains(
              "Phase 1 builds only visits, sales, seen:", "Reading shop_raw.visits from its start")
          .doesNotContain("Reading shop_raw.orders", "Consumer mart builds");

      assertAPinThatRejectsThePastIsPointedOut(refinery);
    }
  }

  private void assertAPinThatRejectsThePastIsPointedOut(TestRefinery refinery) throws IOException {
    refinery.write(
        "refinery.yaml",
        Files.readString(folder.resolve("refinery.yaml"))
            .replace("expect: {known: page <> ''}", "columns: {page: date}"));
    assertThat(check(refinery).succeeded().err())
        .contains(
            "warning: [past_rejects] as it is defined now, visits rejects at least 1 of the 1"
                + " record that it has had, such as visits/1.csv, row 1: \"home\"");
    assertThat(refinery.call("run").succeeded().err())
        .contains("warning: [lost_rows] shop.visits has 0 rows, where it had 1.");
  }

  private void assertRefusals(TestRefinery refinery) throws IOException {
    refinery.write("refinery.yaml", PROJECT.replace("id, amount FROM orders", "id FROM orders"));
    Result broken = check(refinery);
    assertThat(broken.status()).isEqualTo(2);
    assertThat(broken.err())
        .contains("refinery.yaml:6:71: this would break version sales_v1")
        .contains("refinery.yaml:9:77: this would break consumer mart");

    refinery.write("refinery.yaml", PROJECT).write("visits/1.csv", "page\nabout\n");
    Result changed = check(refinery);
    assertThat(changed.status()).isEqualTo(1);
    assertThat(changed.err()).contains("visits/1.csv would be refused", "redelivery");
    refinery.write("visits/1.csv", "page\nhome\n").write("orders/1.csv", "id,amount\n1,4\n");
    assertThat(check(refinery).err())
        .contains("orders/1.csv would be refused", "id = 2", "redelivery: replace");
    assertThat(refinery.call("query", "SELECT * FROM big").err())
        .contains("Name it with its namespace: shop_mart.big.");
    refinery.write("orders/1.csv", "id,amount\n1,4\n2,7\n");

    refinery.write("refinery.yaml", PROJECT.replace("key: [id]}", "key: [id], order_by: amount}"));
    markExpired("[{\"partition\": 0, \"end_offset\": 1, \"records\": 1}]");
    Result expired = check(refinery);
    assertThat(expired.status()).isEqualTo(1);
    assertThat(expired.err()).contains("orders cannot be derived again");
    markExpired("[]");
  }

  @Test
  void aKeyThatIsTooNarrowAndAFileThatUndoesCorrectionsArePointedOut() throws IOException {
    String project =
        """
        name: shop
        sources:
          lines: {files: lines*.csv, key: [%s]}
          newest: {files: lines*.csv, key: [invoice], order_by: line}
        """;
    String lines =
        IntStream.range(0, 30).mapToObj(i -> i / 3 + "," + i % 3 + "\n").collect(joining());
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write("refinery.yaml", project.formatted("invoice"));
      refinery.write("lines1.csv", "invoice,line\n" + lines);
      assertThat(refinery.call("run").succeeded().err())
          .contains("lines keeps one row for each [invoice], so its 30 records gave 10 rows.")
          .containsOnlyOnce("keeps one row");

      refinery.write("refinery.yaml", project.formatted("invoice, line"));
      refinery.write("lines2.csv", "invoice,line\n0,0\n");
      Result widened = refinery.call("run").succeeded();
      assertThat(widened.out()).containsPattern("shop.lines +30 ");
      assertThat(widened.err()).doesNotContain("keeps one row");
    }
  }

  @Test
  void takesATopicForWhatItsPinsSayAndReachesNoBroker() throws IOException {
    String project =
        """
        name: shop
        sources:
          clicks: {key: [id], columns: {id: bigint, amount: double}}
          people: {postgres: {url: "jdbc:postgresql://127.0.0.1:1/crm", table: people}}
        tables:
          pinned: {key: [id], sql: "SELECT id, %s FROM clicks", references: {columns: id, to: people}}
          later: {key: [page], sql: "SELECT * FROM clicks WHERE page <> ''"}
          named: {key: [id], sql: "SELECT c.id, p.name FROM clicks c JOIN people p ON c.id = p.id"}
        profiles:
          away:
            kafka: {bootstrap.servers: "127.0.0.1:1"}
            catalog: {type: jdbc, uri: "jdbc:sqlite:%s/catalog.db", warehouse: "file://%<s/lake"}
        """;
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write("refinery.yaml", project.formatted("amount", folder));
      Result sound = check(refinery, "--profile", "away").succeeded();
      assertThat(sound.out())
          .contains("+ shop.pinned", "? shop.later", "? shop.named")
          .endsWith(" --profile away\n");
      assertThat(sound.err()).contains("of clicks, people it knows only the pins");

      refinery.write("refinery.yaml", project.formatted("amuont", folder));
      Result misspelt = check(refinery);
      assertThat(misspelt.status()).isEqualTo(1);
      assertThat(misspelt.err()).contains("Did you mean \"amount\"?").containsOnlyOnce("error:");

      assertThat(check(refinery, "--schema").succeeded().out()).isEqualTo(ProjectSchema.text());
    }
  }

  @Test
  void reportsTheMistakesOfTestsToo() throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery
          .write("refinery.yaml", PROJECT)
          .write("orders/1.csv", "id,amount\n1,4\n")
          .write("visits/1.csv", "page\nhome\n");
      String test = "kept:\n  table: sales\n  given: {orders: [{id: 1}]}\n  expect: [{id: 1}]\n";
      refinery.write("tests/sales.yaml", test);
      check(refinery).succeeded();

      refinery.write("tests/sales.yaml", test.replace("expect: [{id", "expect: [{amuont"));
      Result misspelt = check(refinery);
      assertThat(misspelt.status()).isEqualTo(2);
      assertThat(misspelt.err()).contains("tests/sales.yaml:4:", "Did you mean \"amount\"?");

      refinery
          .write("refinery.yaml", PROJECT.replace("FROM visits", "FROM vists"))
          .write("tests/sales.yaml", test.replace("given", "givn"));
      assertThat(check(refinery).err()).contains("refinery.yaml:7:", "tests/sales.yaml:3:3");
    }
  }

  @Test
  void pointsOutSqlThatNoTableUses() throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery
          .write(
              "refinery.yaml",
              "{name: shop, sources: {orders: {files: o.csv}}, tables: {sales: {}}}")
          .write("o.csv", "id\n1\n")
          .write("tables/sales.sql", "SELECT id FROM orders")
          .write("consumers/mart/big.sql", "SELECT id FROM sales");
      assertThat(check(refinery).succeeded().err())
          .contains("note: [unused_sql] consumers/mart/big.sql is not used.")
          .doesNotContain("sales.sql");
    }
  }

  private Result check(TestRefinery refinery, String... options) throws IOException {
    Map<Path, String> before = files();
    Result result =
        refinery.call(Stream.concat(Stream.of("check"), Stream.of(options)).toArray(String[]::new));
    assertThat(files()).isEqualTo(before);
    return result;
  }

  /** In this JVM, the logger of an earlier command still has its file. */
  private Map<Path, String> files() throws IOException {
    Map<Path, String> files = new TreeMap<>();
    List<Path> paths;
    try (Stream<Path> walk = Files.walk(folder)) {
      paths = walk.filter(path -> !path.startsWith(folder.resolve(".refinery/logs"))).toList();
    }
    for (Path path : paths) {
      files.put(
          path,
          Files.isDirectory(path) ? "" : Files.size(path) + " " + Files.getLastModifiedTime(path));
    }
    return files;
  }

  private void markExpired(String prefixes) {
    try (Lake lake =
        new LakeAddress(EmbeddedCatalog.properties(folder.resolve(".refinery"))).open()) {
      lake.load(TableName.raw("shop", "orders"))
          .updateProperties()
          .set("refinery.expired", prefixes)
          .commit();
    }
  }
}
