package dev.refinery.commands;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
  /** Folders have such names, and each of these characters means something to some library. */
  private static final String AWKWARD_FOLDER = "my shop, 100% #1";

  @TempDir Path temp;

  @Test
  void verifyNamesTheTableAndKeyThatWereTamperedWithAndRunRepairsThem() throws Exception {
    Path folder = Files.createDirectory(temp.resolve(AWKWARD_FOLDER));
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          sources:
            orders: {files: orders/*.jsonl, key: [id]}
          tables:
            totals:
              key: [buyer]
              partition_by: [buyer]
              sql: SELECT buyer, SUM(amount) AS total FROM orders GROUP BY buyer
          consumers:
            mart:
              to: [{type: jdbc}]
              tables:
                big: {key: [buyer], sql: "SELECT buyer, total FROM totals WHERE total > 5"}
          """);
      refinery.write(
          "orders/1.jsonl",
          """
          {"id": 1, "buyer": "=b-1", "amount": 4, "tags": ["x", null]}
          {"id": 2, "buyer": "../b 2", "amount": 7}
          {"id": 3, "buyer": "=b-1", "amount": 5}
          """);
      refinery.call("run").succeeded();
      assertQueriesReadAndNeverWrite(refinery);

      try (Lake lake =
              new LakeAddress(EmbeddedCatalog.properties(folder.resolve(".refinery"))).open();
          Connection mart =
              DriverManager.getConnection(
                  "jdbc:sqlite:" + folder.resolve(".refinery/mart.db").toUri());
          Statement statement = mart.createStatement()) {
        Table totals = lake.load(TableName.phaseOne("shop", "totals"));
        totals.newDelete().deleteFromRowFilter(Expressions.equal("buyer", "../b 2")).commit();
        statement.execute("UPDATE big SET total = 10 WHERE buyer = '=b-1'");
      }
      Result tampered = refinery.call("verify");

      assertThat(tampered.status()).isEqualTo(1);
      assertThat(tampered.out().lines().filter(line -> line.startsWith("DIFFERS")))
          .containsExactly(
              "DIFFERS shop.totals: 1 row where batch gives 2; it differs at (buyer = ../b 2)",
              "DIFFERS mart (jdbc): big differs at (buyer = =b-1)");

      assertThat(refinery.call("run").succeeded().err())
          .contains("another writer changed shop.totals");
      try (Warehouse warehouse = new Warehouse(folder)) {
        assertThat(warehouse.rows("shop.totals"))
            .containsExactlyInAnyOrder(List.of("=b-1", 9L), List.of("../b 2", 7L));
      }
    }
  }

  private static void assertQueriesReadAndNeverWrite(TestRefinery refinery) {
    assertThat(
            refinery
                .call(
                    "query",
                    "--format",
                    "csv",
                    "SELECT buyer, total, -total AS owed FROM shop_mart.big ORDER BY total")
                .succeeded()
                .out())
        .isEqualTo("buyer,total,owed\r\n../b 2,7,-7\r\n'=b-1,9,-9\r\n");
    assertThat(
            refinery
                .call(
                    "query",
                    "--format",
                    "jsonl",
                    "SELECT buyer, tags, (SELECT COUNT(*) FROM shop_raw.orders) AS n FROM orders"
                        + " WHERE id = 1")
                .succeeded()
                .out())
        .isEqualTo("{\"buyer\":\"=b-1\",\"tags\":[\"x\",null],\"n\":3}\n");
    for (String sql : List.of("DROP TABLE orders", "SELECT 1; DELETE FROM orders")) {
      Result refused = refinery.call("query", sql);
      assertThat(refused.status()).as(sql).isEqualTo(2);
      assertThat(refused.err()).as(sql).contains("only reads");
    }
  }

  @Test
  void whatCannotBeDoneIsNamedAndTheRestGoesOn() {
    try (TestRefinery refinery = new TestRefinery(temp)) {
      String project =
          """
          name: shop
          sources:
            orders: {files: orders/*.csv, key: [id], expect: {small: amount < 80}}
          tables:
            coloured: {key: [id], sql: "SELECT id, colour FROM orders"}
            shares: {key: [id], sql: "SELECT id, 100 / amount AS share FROM orders"}
          """;
      refinery.write("refinery.yaml", project);
      refinery.write(
          "orders/1.csv",
          IntStream.rangeClosed(1, 100)
              .mapToObj(i -> i + "," + i + "\n")
              .collect(joining("", "id,amount\n", "")));

      Result first = refinery.call("run");

      assertThat(first.status()).isEqualTo(1);
      assertThat(first.err())
          .contains(
              "coloured waits for the column \"colour\"",
              "21 of the 100 new records of orders were rejected");
      assertThat(first.out()).containsPattern("shop.shares +79\n");

      refinery.write("orders/2.csv", "id,amount,colour\n1,0,red\n");
      Result second = refinery.call("run");

      assertThat(second.status()).isEqualTo(1);
      assertThat(second.err())
          .contains(
              "shop.shares is paused",
              "Its SQL fails on a row",
              "Division by zero. The row is {\"id\":1,\"amount\":0}.",
              "orders has new or wider columns: colour.");

      refinery.write("orders/3.csv", "id,amount,colour\n1,50,blue\n");
      refinery.call("run").succeeded();

      try (Warehouse warehouse = new Warehouse(temp)) {
        assertThat(warehouse.rows("shop.coloured")).hasSize(79).contains(List.of(1L, "blue"));
        assertThat(warehouse.rows("shop.shares")).hasSize(79).contains(List.of(1L, 2L));
      }
    }
  }
}
