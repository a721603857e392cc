package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class ViewsRunTest {
  private static final String PROJECT =
      """
      name: shop
      sources:
        orders: {files: orders/*.jsonl, key: [id]}
      tables:
        staged: {view: %s, key: [id], sql: "SELECT * FROM orders WHERE qty > 1"}
        finished: {key: [id], sql: "SELECT * FROM staged"}
      consumers:
        mart:
          reads: [staged]
          tables:
            doubled: {view: true, sql: "SELECT *, qty * 2 AS twice FROM staged"}
            kept: {key: [id], sql: "SELECT * FROM doubled"}
            summed: {view: true, sql: "SELECT SUM(twice) AS total FROM kept JOIN staged USING (id)"}
      """;

  @Test
  void everyCommandReadsThroughViews(@TempDir Path folder) {
    try (TestRefinery shop = new TestRefinery(folder)) {
      shop.write("refinery.yaml", PROJECT.formatted(true))
          .write("orders/1.jsonl", "{\"id\": 1, \"qty\": 3}\n{\"id\": 2, \"qty\": 1}\n")
          .write(
              "tests/views.yaml",
              """
              through_views:
                table: mart.kept
                given: {orders: [{id: 1, qty: 2}, {id: 2, qty: 0}]}
                expect: [{id: 1, twice: 4}]
              of_a_view:
                table: doubled
                given: {staged: [{id: 1, qty: 0}]}
                expect: [{id: 1, twice: 0}]
              """);
      assertThat(shop.call("run").succeeded().out()).doesNotContain("staged", "doubled");
      shop.call("test").succeeded();
      shop.call("verify").succeeded();
      assertThat(shop.rows("SELECT total, id FROM shop_mart.summed, staged"))
          .containsExactly("6,1");
      assertThat(shop.call("status").succeeded().out()).containsPattern("shop.staged +view");

      shop.write("orders/2.jsonl", "{\"id\": 3, \"qty\": 5, \"gift\": true}\n");
      assertThat(shop.call("check").succeeded().err())
          .contains("finished leaves out the newer fields gift", "refinery rebuild mart.kept");
      shop.call("rebuild", "finished").succeeded();
      assertThat(shop.rows("SELECT id FROM finished WHERE gift")).containsExactly("3");
      assertThat(shop.call("query", "SELECT gift FROM shop_mart.kept").status()).isEqualTo(2);
      shop.call("rebuild", "staged").succeeded();
      assertThat(
              shop.rows(
                  "--fresh", "SELECT total, id FROM shop_mart.summed, shop_mart.kept WHERE gift"))
          .containsExactly("16,3");

      shop.write("refinery.yaml", PROJECT.formatted(false)).call("run").succeeded();
      shop.write("refinery.yaml", PROJECT.formatted(true).replace("qty > 1", "qty > 4"));
      assertThat(shop.call("check").succeeded().out())
          .containsPattern("- shop.staged +is no longer kept up to date");
      assertThat(shop.rows("SELECT id FROM staged")).containsExactly("3");
    }
  }

  @Test
  void whatNeedsStoredRowsIsAMistake(@TempDir Path folder) {
    try (TestRefinery shop = new TestRefinery(folder)) {
      shop.write(
          "refinery.yaml",
          """
          name: shop
          sources:
            orders: {files: orders/*.jsonl, key: [id], columns: {id: bigint}}
          tables:
            staged: {view: true, publish: true, expect: {few: id < 9}, sql: "SELECT id FROM orders"}
            lines: {references: [{columns: [id], to: staged}], sql: "SELECT id FROM staged"}
          consumers:
            mart:
              reads: [staged]
              tables:
                sly: {view: true, sql: "SELECT id FROM orders"}
          """);

      assertThat(shop.call("check").err())
          .contains(
              "\"publish\" needs stored rows",
              "\"expect\" needs stored rows",
              "refers to the view staged",
              "may not read orders");
    }
  }
}
