package dev.refinery.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No test here runs its project, and none of its sources has files unless it says so. */
class TestCommandTest {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final String PROJECT =
      """
      name: shop
      sources:
        orders:
          key: [id]
          order_by: seq
          history: true
          columns: {price: "decimal(9,2)"}
          expect: {priced: price >= 0}
        buyers: {key: [buyer], files: buyers.jsonl}
      tables:
        sales:
          key: [id]
          sql: SELECT id, o.buyer, b.address, price FROM orders o LEFT JOIN buyers b ON o.buyer = b.buyer
          expect: {small: price < 100}
          versions: {1: [id, price AS amount]}
      consumers:
        mart:
          to: [{type: iceberg}]
          tables:
            shares: {sql: "SELECT CAST(100 / amount AS INT) AS share FROM sales_v1"}
      """;

  @TempDir Path folder;

  private Result test(String tests, String... names) {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      return refinery
          .write("refinery.yaml", PROJECT)
          .write(
              "buyers.jsonl",
              "{\"buyer\": \"x\", \"address\": {\"town\": \"Ely\", \"zip\": \"01\"}}")
          .write("tests/all.yaml", tests)
          .call(Stream.concat(Stream.of("test"), Stream.of(names)).toArray(String[]::new));
    }
  }

  @Test
  void comparesTablesAndShowsHowTheyDiffer() {
    Result result =
        test(
            """
            differs:
              table: sales
              given:
                orders:
                  - {id: 1, buyer: "${ANN}", price: 2.5}
                  - {id: 2, buyer: bo, price: 3}
                  - {id: 3, price: 4}
                  - {id: 4, price: 500}
                buyers:
                  - {buyer: "${ANN}", address: {town: Ely, zip: 007}}
              expect:
                - {id: 1, address: {zip: 007}, price: 2.500}
                - {id: 2, price: 3.001}
                - {id: 4}
            history:
              table: orders_history
              given:
                orders:
                  - {id: 1, seq: 20, price: 2}
                  - {id: 1, seq: 10, price: 1}
                  - {id: 1, seq: 30, price: -1}
                  - {id: 2, seq: 5}
                  - {id: 2, _deleted: true}
              expect:
                - {id: 1, price: 1, valid_from: 10, valid_to: 20}
                - {id: 1, price: 2, valid_to: null}
                - {id: 2, valid_from: 5, valid_to: 5}
              rejects: [{rule: priced, action: reject}]
            through_a_version:
              table: mart.shares
              given:
                sales: [{id: 1, price: 50}, {id: 2, price: 50}, {id: 3, price: 25}]
              expect: [{}, {share: 2}, {share: 2}]
            stops:
              table: shares
              given:
                sales_v1: [{amount: 0}]
              expect: []
            """);

    assertThat(result.status()).as(result.err()).isEqualTo(1);
    assertThat(result.out())
        .startsWith(
            """
            FAILED  differs (tests/all.yaml:1)
                    changed     {id: 2}: price is 3.00, expected 3.001
                    missing     {id: 4}
                    unexpected  {id: 3, address: null, price: 4.00}
                    rejected    small: price < 100 is false for the row (id = 4, price = 500.00)
            ok      history
            ok      through_a_version
            FAILED  stops (tests/all.yaml:34)
                    stopped  \
            """)
        .contains("zero")
        .endsWith("2 of 4 tests failed.\n");
    assertThat(folder.resolve(".refinery/catalog.db")).doesNotExist();
  }

  @Test
  void reportsAllMistakesAndRunsNothing() {
    Result result =
        test(
            """
            a: {table: sails, expect: []}
            b: {table: sales, given: {order: []}, expect: []}
            c: {table: sales, expected: []}
            d:
              table: sales
              given:
                orders: [{id: 1, buyer: x, price: cheap}, {id: 1}]
                buyers: [{adress: x}]
              expect: [{prise: 1}]
            e: {table: orders, given: {orders: [{id: 1}]}, expect: []}
            f: {table: sales, given: {orders: [{id: 1, price: 1,200.00}]}, expect: []}
            """);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err())
        .containsPattern("tests/all.yaml:1:.*no table \"sails\". Did you mean \"sales\"")
        .containsPattern("tests/all.yaml:2:.*does not read \"order\".*Did you mean \"orders\"")
        .containsPattern("tests/all.yaml:3:.*unknown key \"expected\".*Did you mean \"expect\"")
        .containsPattern("tests/all.yaml:7:.*\"cheap\" cannot be a value of price")
        .containsPattern("tests/all.yaml:7:.*one row for each key")
        .containsPattern("tests/all.yaml:8:.*no column \"adress\". Did you mean \"address\"")
        .containsPattern("tests/all.yaml:9:.*no column \"prise\". Did you mean \"price\"")
        .containsPattern("tests/all.yaml:10:.*the column \"seq\"")
        .containsPattern("tests/all.yaml:11:.*a comma ends a value");
  }

  @Test
  void aNamePicksTests() {
    String tests =
        """
        nobody: {table: buyers, expect: []}
        wrong: {table: sails, expect: []}
        """;

    assertThat(test(tests, "buyers").succeeded().out())
        .isEqualTo("ok      nobody\n1 test passed.\n");
    Result unknown = test(tests, "nobdy");
    assertThat(unknown.status()).isEqualTo(2);
    assertThat(unknown.err()).contains("Did you mean \"nobody\"?");
  }

  @Test
  void theExampleDoesWhatTheDocsShow() throws IOException {
    Path example = HOME.resolve("examples/retail");
    String page = Files.readString(HOME.resolve("docs/reference/testing.md"));
    try (TestRefinery refinery = new TestRefinery(folder);
        Stream<Path> paths = Files.walk(example)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        String name = example.relativize(file).toString();
        if (name.matches("refinery\\.yaml|(data|tables|consumers|tests)/.*")) {
          refinery.write(name, Files.readString(file));
        }
        if (name.startsWith("tests/")) {
          assertThat(page).contains(Files.readString(file));
        }
      }
      assertThat(page)
          .contains("examples/retail\n" + refinery.call("test").succeeded().out() + "```");
    }
  }
}
