package dev.refinery.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Maps;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Reference;
import dev.refinery.model.Source;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Result;
import dev.refinery.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
  private static final String AWKWARD = "in [1] ${HOME} #2";

  @TempDir Path temp;

  private static String rows(String header, int count, IntFunction<String> row) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(row)
        .collect(joining("\n", header + "\n", "\n"));
  }

  private Map<String, Source> sources(Path project) {
    return Maps.uniqueIndex(ProjectReader.read(project, Map.of(), null).sources(), Source::name);
  }

  private Result init(Path project, String data) {
    try (TestRefinery refinery = new TestRefinery(project)) {
      return refinery.call("init", temp.resolve(data).toString());
    }
  }

  @Test
  void aFolderNamedAfterItsFilesTakesALaterOneOfAnyName(@TempDir Path clinic) throws IOException {
    try (TestRefinery refinery = new TestRefinery(clinic)) {
      refinery
          .write("Visits/Visits 2026-03.csv", "id,n\n1,5\n")
          .write("Visits/Visits 2026-04.csv", "id,n\n2,6\n");

      refinery.call("init", clinic.resolve("Visits").toString()).succeeded();

      assertThat(clinic.resolve("refinery.yaml")).content().contains("files: Visits/*.csv");
    }
  }

  @Test
  void writesAProjectThatRunsAndLosesNoRow() {
    Path project = temp.resolve("2 shops");
    String header = "OrderNo,Line,CustomerID,\"Unit `Price`: #1\",Quantity,select";
    try (TestRefinery data = new TestRefinery(temp.resolve(AWKWARD));
        TestRefinery refinery = new TestRefinery(project)) {
      data.write(
          "order/2025-01.csv", rows(header, 30, i -> i + ",1,1.0,2.5,2,2025-01-01 10:00:00"));
      // An exact duplicate of a row of the first file, and the only price with three decimals.
      data.write(
          "order/2025-02.csv",
          header + "\n30,1,1.0,2.5,2,2025-01-01 10:00:00\n31,1,2.0,0.125,8,\n32,1\n");
      data.write(
          "customers.json", "{\"page\": 1, \"data\": [{\"id\": 1}, {\"id\": 2, \"note\": \"x\"}]}");
      data.write("README.md", "# Data");

      assertThat(init(project, AWKWARD).succeeded().out())
          .contains(
              "no key, so every record is a row: OrderNo with Line repeats",
              "key id: unique and never null in all 2 rows",
              "pin Unit `Price`: #1 as decimal(18,3)",
              "reference from CustomerID to customers",
              "1 record will be in rejects",
              "README.md: it is not CSV",
              "Next: refinery run -p '" + project + "'");

      refinery.call("test").succeeded();
      refinery.call("run").succeeded();
      try (Warehouse warehouse = new Warehouse(project)) {
        assertThat(warehouse.rows("project_2_shops.order")).hasSize(32);
        assertThat(warehouse.rows("project_2_shops.customers")).hasSize(2);
        assertThat(warehouse.rows("project_2_shops_mart.order_report", "row_count", "total_value"))
            .containsExactlyInAnyOrder(
                List.of(31L, new BigDecimal("155.000")), List.of(1L, new BigDecimal("1.000")));
      }
      // The types now come from the stored table.
      refinery.call("test").succeeded();

      Result again = init(project, AWKWARD);
      assertThat(again.status()).isEqualTo(2);
      assertThat(again.err()).contains("refinery.yaml is already there");
    }
  }

  @Test
  void aKeyIsUniqueNeverNullAndNamedLikeAnIdentity() {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write("customers.csv", rows("customer_id,email", 20, i -> i + ",u" + i));
      data.write("orders.csv", rows("customer_id,amount", 20, i -> i + "," + i));
      data.write(
          "lines.csv",
          rows("product_id,order_id,line_no,tax_rate", 20, i -> i + "," + i + ",1,0.2"));
      data.write("late.csv", rows("id,a", 3000, i -> Math.min(i, 2999) + ",x"));
      data.write("blank.jsonl", "{\"id\": \"a\"}\n{\"b\": 1}\n");
      data.write(
          "readings.csv", rows("taken_at,celsius", 20, i -> "2025-01-%02d,%d.5".formatted(i, i)));
      data.write("few.csv", rows("user_id,action", 3, i -> i + ",click"));
      data.write(
          "stock.xml", "<shop><items><item sku='a'><n>1</n></item><item sku='b'/></items></shop>");
    }

    init(temp.resolve("p"), "data").succeeded();

    Map<String, Source> sources = sources(temp.resolve("p"));
    assertThat(sources).hasSize(8);
    assertThat(Maps.transformValues(Maps.filterValues(sources, Source::keyed), Source::key))
        .isEqualTo(
            Map.of("customers", List.of("customer_id"), "lines", List.of("order_id", "line_no")));
    assertThat(sources.get("orders").references())
        .extracting(Reference::parent)
        .containsExactly("customers");
    assertThat(sources.get("orders").pins())
        .extracting(Pin::type)
        .containsExactly(new PinnedType.Decimal(18, 2));
    assertThat(sources.get("lines").pins()).isEmpty();
    assertThat(sources.get("stock").files().records()).isEqualTo("item");
  }

  @Test
  void aColumnOfHugeNumbersCanReferToOneOfSmallOnes() {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write("accounts.csv", rows("account_id,city", 20, i -> i + ",Oslo"));
      data.write(
          "calls.csv", rows("minutes,account_id", 20, i -> "1," + (i < 20 ? i : "9".repeat(25))));
    }
    assertThat(init(temp, "data").succeeded().out())
        .contains("reference from account_id to accounts: it has 19 of 20 values tried");
  }

  @Test
  void datesArePinnedOnlyWhereARunWouldLeaveThemText() throws IOException {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write(
          "bills.csv",
          rows(
              "Bill-No;Pos;Sent;Due;Paid",
              20,
              i ->
                  "%d;%d;%02d.01.2026;1-%d-2026;1/%d/2026 9:30"
                      .formatted(i / 2, i % 2, i, i % 2 + 1, i)));
      data.write("calls/1.csv", "at,n\n1/2/2026 9:30,1\n");
      data.write("calls/2.csv", "at,n\n1/20/2026 9:30,2\n");
      data.write("apps.jsonl", "{\"sent\": \"20.01.2026\", \"version\": \"2026.01.20\"}\n");
    }
    assertThat(init(temp, "data").succeeded().out())
        .contains("key Bill-No, Pos", "Due is kept as text");
    assertThat(temp.resolve("refinery.yaml")).content().containsPattern("Sent: +date");
    assertThat(sources(temp).values().stream().flatMap(source -> source.pins().stream()))
        .extracting(Pin::column, Pin::type, Pin::patterns)
        .containsExactlyInAnyOrder(
            tuple("sent", PinnedType.Simple.DATE, List.of("d.M.yyyy")),
            tuple("at", PinnedType.Simple.TIMESTAMP, List.of("M/d/yyyy H:mm")));
    try (TestRefinery refinery = new TestRefinery(temp)) {
      refinery.call("check").succeeded();
    }
  }

  @Test
  void aListOfThingsHasTheirKeyAndAmountsWithSeparatorsAreDecimals() {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write(
          "Payments Report.csv",
          rows("Payment ID,Amount,Fee", 3, i -> "%d,\"%<d,234.50\",\"%<d,234\"".formatted(i)));
    }
    init(temp, "data").succeeded();
    Source payments = sources(temp).get("payments_report");
    assertThat(payments.key()).containsExactly("Payment ID");
    // 1,234 may have thousands or decimals.
    assertThat(payments.pins())
        .extracting(Pin::column, Pin::type, Pin::patterns)
        .containsExactly(tuple("Amount", new PinnedType.Decimal(18, 2), List.of()));
  }

  @Test
  void anEncodingIsForTablesAndLeavesJsonAlone() throws IOException {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"));
        TestRefinery refinery = new TestRefinery(temp)) {
      data.write("goods.json", "[{\"Größe\": 1}]");
      Files.writeString(temp.resolve("data/buyers.csv"), "Straße,n\na,1\n", ISO_8859_1);
      assertThat(init(temp.resolve("p"), "data").succeeded().out())
          .contains("left out", "init takes --encoding");
      assertThat(
              refinery
                  .call("init", "--encoding", "windows-1252", temp.resolve("data").toString())
                  .succeeded()
                  .out())
          .contains(": Straße, n", ": Größe")
          .doesNotContain("left out");
    }
  }

  @Test
  void filesAreGroupedByPlaceNameAndColumns() {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write("sales_2025-01.csv", "a,b\n1,2\n").write("sales_2025-02.csv", "a,b,c\n1,2,3\n");
      data.write("sales_2025-03.csv", "a,b\n").write("sales_notes.csv", "x,y\n1,2\n");
      data.write("colours.csv", "id,name\n1,red\n").write("sizes.csv", "id,name\n1,big\n");
      data.write("north.tsv", "a\tb\tc\td\n1\t2\t3\t4\n")
          .write("south.tsv", "a\tb\tc\td\n1\t2\t3\t4\n");
      data.write("visits/day=mon/part-0.jsonl", "{\"a\": 1}\n")
          .write("visits/day=tue/part-1.jsonl", "{\"a\": 1}\n");
      data.write("what? {a,b}.csv", "q,r\n1,2\n").write("broken.csv", "a,b\n\"1\"x,2\n");
      "abcdefghijk"
          .chars()
          .forEach(
              kind ->
                  data.write("hooks/%c/event.json".formatted(kind), "{\"%c\": 1}".formatted(kind)));
    }

    assertThat(init(temp, "data").succeeded().out())
        .containsPattern("left out .*broken.csv: .*quote");

    assertThat(sources(temp).values())
        .extracting(source -> source.files().path())
        .containsExactlyInAnyOrder(
            "data/sales_[0-9]*.csv",
            "data/sales_notes.csv",
            "data/colours.csv",
            "data/sizes.csv",
            "data/*.tsv",
            "data/visits/day=*/part-*.jsonl",
            "data/what\\? \\{a\\,b\\}.csv",
            "data/hooks/*/event.json");
  }

  @Test
  void dumpsOfDebeziumKeepTheirKeysAndTheirTablesApart() {
    String event =
        """
        {"topic": "t", "offset": 0, "key": %s, "payload": {"op": "%s", "source": {"table": "%s"}, "after": %s}}
        """;
    String row = "{\"n\": 1}";
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write("crm-1.jsonl", event.formatted(null, "t", "a", null));
      data.write("crm-2.jsonl", event.formatted(row, "c", "a", row));
      data.write("crm-3.jsonl", event.formatted(row, "c", "b", row));
    }

    init(temp, "data").succeeded();

    assertThat(sources(temp).values())
        .allMatch(source -> source.format().isDebezium() && source.key().equals(List.of("n")))
        .extracting(source -> source.files().path())
        .containsExactly("data/{crm-1.jsonl,crm-2.jsonl}", "data/crm-3.jsonl");
  }

  @Test
  void writesNothingWithoutASource() {
    try (TestRefinery data = new TestRefinery(temp.resolve("data"))) {
      data.write("empty.csv", "a,b\n");
    }
    Path project = temp.resolve("p");

    assertThat(init(project, "data").err()).contains("empty.csv: it has no record");
    assertThat(init(project, "data/*.json").status()).isEqualTo(2);
    assertThat(project).doesNotExist();
  }
}
