package dev.refinery.runs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One project with every kind of rule and reference, through corrections and a stop. */
class IntegrityRunTest {
  private static final String PROJECT =
      """
      name: shop
      sources:
        buyers:
          files: buyers/*.jsonl
          key: [id]
          delete_when: gone
          references: [{columns: [boss], to: buyers}]
        shelves:
          files: shelves/*.jsonl
          key: [at.aisle, slot]
          columns: {at.aisle: "decimal(6,2)"}
        coupons: {files: coupons/*.jsonl, key: [code]}
        readings: {files: readings/*.jsonl, expect: {late: n > 29}, max_rejects: 29%%}
        baskets:
          files: baskets/*.jsonl
          key: [id]
          delete_when: gone
          columns: {tags: map<bigint>}
          expect: {small: amount < 1000}
          references:
            - {columns: [buyer], to: buyers}
            - {columns: [payer], to: buyers}
            - {columns: [SPOT.aisle, slot], to: shelves}
            - {columns: [coupon], to: coupons}
      tables:
        totals:
          key: [buyer]
          sql: |
            SELECT s.buyer, MAX(b.name) AS name, SUM(s.amount) AS total
            FROM sound s LEFT JOIN buyers b ON b.id = CAST(s.buyer AS BIGINT) GROUP BY s.buyer
          expect:
            named: {check: buyer IS NULL OR name IS NOT NULL, on_fail: fail}
            capped: {check: total < 900, on_fail: fail}
        sound:
          key: [id]
          sql: SELECT id, CAST(buyer AS DOUBLE) AS buyer, payer, coupon, amount, tags FROM baskets
          expect:
            modest: {check: ABS(amount) < 100, on_fail: warn}
            positive: %s
          references:
            - {columns: [buyer], to: buyers, hold: true}
            - {columns: [coupon], to: coupons, hold: true}
            - {columns: [payer], to: buyers}
      consumers:
        mart:
          tables:
            facts:
              sql: SELECT buyer, amount, b.spot.aisle AS aisle, slot FROM baskets b
              expect: {sold: amount > 0}
              references: %s
            dim: {key: [id], sql: SELECT id FROM buyers WHERE id > 1}
      profiles:
        two: {flink: {parallelism.default: 2}}
      """;
  private static final String SOURCE_REJECT = "baskets small reject amount < 1000 is false";

  @TempDir Path folder;
  private TestRefinery refinery;

  @BeforeEach
  void open() {
    refinery = new TestRefinery(folder);
  }

  @AfterEach
  void close() {
    refinery.close();
  }

  @Test
  void findingsFollowTheCurrentRows() {
    firstDelivery();
    corrections();
    assertThat(call("verify").succeeded().out())
        .contains(
            "shop_audit.rejects: 31 rows",
            "shop_audit.orphans: 8 rows",
            "shop_audit.rejects_mart: 1 row",
            "shop_audit.orphans_mart: 1 row");
    aFailingRulePausesItsTable();
    correctedDataAndChangedChecks();
  }

  private void firstDelivery() {
    refinery.write(
        "refinery.yaml",
        PROJECT.formatted(
            "100 / amount >= 0",
            "[{columns: buyer, to: dim, hold: true}, {columns: [aisle, slot], to: shelves}]"));
    deliver(
        "buyers/1",
        "{'id': 1, 'name': 'Ann', 'gone': false}",
        "{'id': 2, 'name': 'Bo', 'boss': 9}",
        "{'id': 3, 'name': 'Cy', 'boss': 1}");
    deliver(
        "shelves/1", "{'at': {'aisle': 1.5}, 'slot': 'a'}", "{'at': {'aisle': 2}, 'slot': 'b'}");
    deliver(
        "baskets/1",
        "{'id': 10, 'buyer': 1, 'payer': 1, 'amount': 5, 'spot': {'aisle': 1.5}, 'slot': 'a',"
            + " 'tags': {'b': 1, 'a': 2}, 'gone': false}",
        "{'id': 11, 'buyer': 7, 'payer': 7, 'amount': 6, 'spot': {'aisle': 2}, 'slot': 'a',"
            + " 'tags': {'z': 1, 'y': 2}}",
        "{'id': 12, 'buyer': 7, 'payer': 1, 'amount': -1, 'spot': {'aisle': 9}}",
        "{'id': 13, 'amount': 500, 'slot': 'q'}",
        "{'id': 14, 'buyer': 2, 'payer': 8, 'amount': -100}",
        "{'id': 15, 'buyer': 3, 'payer': 8, 'amount': 7, 'coupon': 'X'}",
        "{'id': 16, 'buyer': 6, 'amount': 5000}",
        "{'id': 17, 'buyer': 3, 'amount': 0}");
    // Exactly the share that is allowed, though 0.29 * 100 is less than 29 in doubles.
    deliver(
        "readings/1",
        IntStream.rangeClosed(1, 100).mapToObj("{'n': %d}"::formatted).toArray(String[]::new));

    assertThat(call("run").succeeded().err())
        .contains(
            "baskets has 1 orphan, with no parent in shelves; see shop_audit.orphans.",
            "sound has 1 orphan, with no parent in coupons (held back);",
            "sound has 2 rejected rows (positive x 2); see shop_audit.rejects.",
            "facts has 3 orphans, with no parent in dim (held back); see shop_audit.orphans_mart.");
    assertThat(rows("shop.sound", "id")).containsExactly("10", "13");
    assertThat(rows("shop.totals")).containsExactly("1.0 Ann 5", "null null 500");
    assertThat(rows("shop_audit.orphans"))
        .containsExactly(
            "baskets buyers 7 2",
            "baskets buyers 8 2",
            "baskets coupons X 1",
            "baskets shelves [2,\"a\"] 1",
            "buyers buyers 9 1",
            "sound buyers 7 2",
            "sound buyers 8 1",
            "sound coupons X 1");
    assertThat(rejects())
        .containsExactly(
            SOURCE_REJECT,
            "sound modest warn ABS(amount) < 100 is false for the row (id = 13, amount = 500)",
            "sound positive reject 100 / amount >= 0 could not be worked out: Division by zero"
                + " for the row (id = 17, amount = 0)",
            "sound positive reject 100 / amount >= 0 is false for the row (id = 14, amount ="
                + " -100)");
    assertThat(rows("shop_mart.facts", "amount")).containsExactly("500", "7");
    assertThat(rows("shop_audit.orphans_mart"))
        .containsExactly("facts dim 1 1", "facts dim 7 2", "facts shelves [2,\"a\"] 1");
  }

  private void corrections() {
    deliver("buyers/2", "{'id': 7, 'name': 'Di', 'boss': 1}", "{'id': 1, 'gone': true}");
    deliver("shelves/2", "{'at': {'aisle': 2.00}, 'slot': 'a'}");
    deliver(
        "baskets/2",
        "{'id': 13, 'amount': 50}",
        "{'id': 14, 'buyer': 2, 'payer': 8, 'amount': 4}",
        "{'id': 17, 'gone': true}");

    assertThat(call("run").succeeded().err()).doesNotContain(" builds ");
    assertThat(rows("shop.sound", "id")).containsExactly("11", "13", "14");
    assertThat(rows("shop.totals")).containsExactly("2.0 Bo 4", "7.0 Di 6", "null null 50");
    assertThat(rows("shop_audit.orphans"))
        .containsExactly(
            "baskets buyers 1 2",
            "baskets buyers 8 2",
            "baskets coupons X 1",
            "buyers buyers 1 2",
            "buyers buyers 9 1",
            "sound buyers 1 1",
            "sound buyers 8 2",
            "sound coupons X 1");
    assertThat(rejects())
        .containsExactly(
            SOURCE_REJECT,
            "sound positive reject 100 / amount >= 0 is false for the row (id = 12, amount = -1)");
    assertThat(rows("shop_mart.facts", "amount")).containsExactly("4", "50", "6", "7");
    assertThat(rows("shop_audit.orphans_mart")).containsExactly("facts dim 1 1");
    assertThat(rows("shop_audit.rejects_mart"))
        .containsExactly(
            "facts sold reject amount > 0 is false for the row"
                + " (buyer = 7, amount = -1, aisle = 9.0, slot = NULL)");
  }

  private void aFailingRulePausesItsTable() {
    deliver("baskets/3", "{'id': 18, 'buyer': 7, 'amount': 900}");

    Result stopped = call("run");
    assertThat(stopped.status()).isEqualTo(1);
    assertThat(stopped.err())
        .contains("table totals fails the rule capped", "(buyer = 7.0, total = 906)");
    assertThat(rows("shop.baskets", "id")).contains("18");
    assertThat(rows("shop.totals")).contains("7.0 Di 6");
    assertThat(call("verify").succeeded().out())
        .contains("shop.totals is paused", "shop_audit.rejects: 32 rows")
        .doesNotContain("waiting");
  }

  /** Both jobs start over, phase 1 from its sources' tables. */
  private void correctedDataAndChangedChecks() {
    refinery.write("refinery.yaml", PROJECT.formatted("amount >= -1", "[]"));
    deliver("baskets/4", "{'id': 18, 'buyer': 7, 'amount': 90}");
    deliver("coupons/1", "{'code': 'X'}");

    assertThat(call("run").succeeded().err()).doesNotContain("Reading shop_raw.baskets");
    assertThat(rows("shop.sound", "id")).containsExactly("11", "12", "13", "14", "15", "18");
    assertThat(rows("shop_audit.orphans", "parent")).containsOnly("buyers");
    assertThat(rejects()).containsExactly(SOURCE_REJECT);
    assertThat(rows("shop_mart.facts", "amount")).containsExactly("4", "5", "50", "6", "7", "90");
    assertThat(rows("shop_audit.orphans_mart")).isEmpty();
  }

  private void deliver(String file, String... records) {
    refinery.write(file + ".jsonl", String.join("\n", records).replace('\'', '"') + "\n");
  }

  private Result call(String command) {
    return refinery.call(command, "--profile", "two");
  }

  private List<String> rejects() {
    return rows("shop_audit.rejects", "source", "rule", "action", "message").stream()
        .filter(row -> !row.startsWith("readings"))
        .toList();
  }

  private List<String> rows(String table, String... columns) {
    try (Warehouse warehouse = new Warehouse(folder)) {
      return warehouse.rows(table, columns).stream()
          .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
          .sorted()
          .toList();
    }
  }
}
