package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.ObjectArrays;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class ChangedVersionTest {
  private static final String PROJECT =
      """
      sources: {items: {key: [id]}}
      tables:
        invoices: {key: [id], sql: "SELECT id, %s FROM items", versions: {%s}}
        both_ways: {sql: "SELECT i.id, v.amount FROM invoices i JOIN invoices_v1 v ON i.id = v.id"}
      consumers:
        mart:
          reads: [invoices_v1]
          tables:
            ledger: {key: [id], sql: SELECT * FROM invoices_v1, versions: {1: [-amount AS owed]}}
      """;
  private static final String CENTS = "n * 100 AS cents";

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void aVersionShieldsItsReadersFromAllButAWiderNumber() throws Exception {
    shop.define(PROJECT.formatted("n AS amount", "1: [id, amount], 2: [id]")).send("1 a 7");
    shop.run();
    assertThat(shop.warehouse().views(shop.name())).containsExactly("invoices_v1", "invoices_v2");

    shop.send("2 a 9");
    assertRefused(PROJECT.formatted(CENTS, "1: [id, amount]"), "invoices_v1", "amount");
    assertRefused(
        PROJECT.formatted(CENTS, "2: [id]").replaceAll(".*both_ways.*", ""), "mart", "invoices_v1");
    shop.assertRows("invoices", "1 7");
    assertThat(query("SELECT * FROM invoices_v1 JOIN invoices_v2 USING (id)"))
        .containsExactly("id,amount", "1,7");

    shop.write(PROJECT.formatted(CENTS, "1: [id, cents / 100 AS amount]"));
    String owed = "SELECT SUM(owed) AS owed FROM " + shop.qualified("mart.ledger_v1");
    assertThat(query(owed, "--fresh")).containsExactly("owed", "-16");
    long before = Iterables.getLast(shop.commits("audit.commits")).id();
    shop.run();
    assertThat(query("SELECT * FROM invoices_v1", "--as-of=" + before))
        .containsExactly("id,amount", "1,7");
    shop.assertRows("invoices", "1 700", "2 900");
    shop.assertRows("both_ways", "1 7", "2 9");
    shop.assertRows("mart.ledger", "1 7", "2 9");
    assertThat(shop.warehouse().views(shop.name())).containsExactly("invoices_v1");
    assertThat(shop.warehouse().view(shop.qualified("invoices_v1")).sqlFor("spark").sql())
        .contains("`cents` DIV");

    shop.send("1 a 7.5");
    shop.run();
    shop.assertRows("mart.ledger", "1 7.5", "2 9.0");
    assertThat(shop.warehouse().view(shop.qualified("invoices_v1")).schema().findType("amount"))
        .isEqualTo(Types.DoubleType.get());
    assertThat(query("SELECT MAX(owed) AS least FROM " + shop.qualified("mart.ledger_v1")))
        .containsExactly("least", "-7.5");
    shop.call("verify").succeeded();
  }

  private void assertRefused(String project, String... words) throws IOException {
    shop.write(project);
    Result result = shop.call("run");
    assertThat(result.err()).contains(words);
    assertThat(result.status()).isEqualTo(2);
  }

  private Stream<String> query(String sql, String... options) {
    String[] words =
        ObjectArrays.concat(new String[] {"query", "--format=csv", sql}, options, String.class);
    return shop.call(words).succeeded().out().lines();
  }
}
