package dev.refinery.docs;

import static dev.refinery.testing.FileTree.filesIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Range;
import dev.refinery.servers.Shell;
import dev.refinery.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Does what the README, the example's page and the tutorial say, through the launcher. */
@Tag("slow")
class ReadmeIT {
  private static final Path HOME = Path.of(System.getProperty("refinery.home"));
  private static final String EXAMPLE = "examples/retail";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A line that starts with "$ ", its continuation lines, and all up to the next such line. */
  private static final Pattern STEP =
      Pattern.compile("^\\$ ((?:.*\\\\\\n)*.*)\\n((?:(?!\\$ ).*\\n)*)", Pattern.MULTILINE);

  /** A block, and the file that the text before it ends by naming. */
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(?:`(\\S+)`:\\n\\n)?^```(\\w+)\\n(.*?)^```$");

  private static final String REVENUE =
      """
      SELECT d.calendar_month, p.product_name, c.customer_name, SUM(f.line_total) AS revenue
      FROM fact_sales f
      JOIN dim_date d USING (date_key)
      JOIN dim_product p USING (product_key)
      JOIN dim_customer c USING (customer_key)
      GROUP BY 1, 2, 3
      """;

  private record Block(@Nullable String file, String language, String text) {}

  private record Group(int month, String product, String customer) {}

  private record Sale(
      String order,
      String line,
      LocalDateTime soldAt,
      String productId,
      String product,
      String customer,
      String quantity,
      BigDecimal total) {}

  @Test
  void theExcerptIsFromTheExample() throws IOException {
    List<String> excerpt =
        blocks("README.md").stream()
            .filter(block -> block.language().equals("yaml"))
            .flatMap(block -> block.text().lines())
            .filter(line -> !line.isBlank())
            .toList();

    assertThat(excerpt).isNotEmpty();
    assertThat(Files.readAllLines(HOME.resolve(EXAMPLE).resolve("refinery.yaml")))
        .containsSubsequence(excerpt);
  }

  @Test
  void theCommandsPrintWhatIsShownAndFillTheMartAndTheExport(@TempDir Path checkout)
      throws IOException, InterruptedException, SQLException {
    Path project = checkout.resolve(EXAMPLE);
    copyAsCloned(HOME.resolve(EXAMPLE), project);
    Files.createSymbolicLink(checkout.resolve("refinery"), HOME.resolve("refinery"));

    replay("README.md", checkout);
    replay(EXAMPLE + "/README.md", checkout);

    List<Sale> sales = salesIn(project.resolve("data"));
    assertThat(sales).isNotEmpty();
    checkMart(project.resolve(".refinery/mart.db"), sales);
    checkExport(project.resolve("export/partner_sales"), sales);
    try (Warehouse warehouse = new Warehouse(project)) {
      checkTrainingSet(warehouse, project.resolve("data"), sales);
      checkPresentations(warehouse);
      checkRevenue(warehouse, sales);
      checkRecentOrders(warehouse, sales);
    }
  }

  @Test
  void theTutorialPrintsWhatIsShown(@TempDir Path home) throws IOException, InterruptedException {
    Shell.run(home, "cp -r \"%s\" bikes".formatted(HOME.resolve("examples/bikes")));

    replay("docs/tutorial.md", home.resolve("bikes"));
  }

  private static void replay(String page, Path folder) throws IOException, InterruptedException {
    List<Block> blocks = blocks(page);
    assertThat(blocks).map(Block::language).contains("console");
    for (Block block : blocks) {
      if (block.language().equals("console")) {
        for (MatchResult step : STEP.matcher(block.text()).results().toList()) {
          assertPrints(step.group(1), step.group(2), folder);
        }
      } else if (block.language().equals("diff")) {
        patch(folder.resolve(block.file()), block.text());
      } else if (block.file() != null) {
        Files.writeString(folder.resolve(block.file()), block.text());
      }
    }
  }

  private static void assertPrints(String command, String shown, Path folder)
      throws IOException, InterruptedException {
    // By default, status takes a starved machine for a catalog that does not answer.
    String patient = command.replace("refinery status", "refinery status --timeout 3m");
    String output = Shell.run(folder, "PATH=\"%s:$PATH\"; %s".formatted(HOME, patient));
    String pattern = Pattern.quote(shown).replace("...", "\\E.*\\Q");
    assertThat(output).as(command).matches(Pattern.compile(pattern, Pattern.DOTALL));
  }

  /** Applies a diff that only adds lines, beside whole lines that the file has once. */
  private static void patch(Path file, String diff) throws IOException {
    String before = "\n" + diff.replaceAll("(?m)^(\\+.*\\n| )", "");
    String after = "\n" + diff.replaceAll("(?m)^[+ ]", "");
    String text = Files.readString(file);
    assertThat(text).containsOnlyOnce(before);
    Files.writeString(file, text.replace(before, after));
  }

  private static List<Block> blocks(String page) throws IOException {
    return BLOCK
        .matcher(Files.readString(HOME.resolve(page)))
        .results()
        .map(block -> new Block(block.group(1), block.group(2), block.group(3)))
        .toList();
  }

  /** Leaves out what someone who has followed the README in this checkout has added. */
  private static void copyAsCloned(Path example, Path copy) throws IOException {
    Path delivery = example.resolve("second-delivery");
    List<Path> files = new ArrayList<>(List.of(example.resolve("refinery.yaml")));
    for (String folder : List.of("tables", "consumers", "data", "second-delivery")) {
      files.addAll(filesIn(example.resolve(folder)));
    }
    for (Path delivered : filesIn(delivery)) {
      files.remove(example.resolve("data").resolve(delivery.relativize(delivered)));
    }
    for (Path file : files) {
      Path target = copy.resolve(example.relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
  }

  private static void checkMart(Path database, List<Sale> sales) throws SQLException {
    Map<Group, Long> expectedCents = new HashMap<>();
    for (Sale sale : sales) {
      expectedCents.merge(
          new Group(sale.soldAt().getMonthValue(), sale.product(), sale.customer()),
          sale.total().movePointRight(2).longValueExact(),
          Long::sum);
    }
    Map<Group, Long> cents = new HashMap<>();
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(REVENUE)) {
      while (rows.next()) {
        // SQLite adds decimals up as doubles.
        cents.put(
            new Group(rows.getInt(1), rows.getString(2), rows.getString(3)),
            Math.round(rows.getDouble("revenue") * 100));
      }
    }
    assertThat(cents).containsExactlyInAnyOrderEntriesOf(expectedCents);
  }

  private static void checkExport(Path folder, List<Sale> sales) throws IOException {
    JsonNode manifest = JSON.readTree(folder.resolve("manifest.json").toFile());
    List<Map<String, String>> rows = new ArrayList<>();
    for (JsonNode file : manifest.path("files")) {
      csv(folder.resolve(file.asText())).forEach(row -> rows.add(row.toMap()));
    }
    assertThat(manifest.path("row_count").asInt()).isEqualTo(sales.size());
    assertThat(rows)
        .containsExactlyInAnyOrderElementsOf(sales.stream().map(ReadmeIT::exported).toList());
  }

  /** The mug is renamed after its last sale, and the vase changes category between two sales. */
  private static void checkTrainingSet(Warehouse warehouse, Path data, List<Sale> sales)
      throws IOException {
    List<CSVRecord> revisions = new ArrayList<>();
    for (Path file : filesIn(data.resolve("products"))) {
      revisions.addAll(csv(file));
    }
    List<String> expected = new ArrayList<>();
    for (Sale sale : sales) {
      CSVRecord then =
          revisions.stream()
              .filter(revision -> revision.get("product_id").equals(sale.productId()))
              .filter(revision -> !time(revision.get("updated_at")).isAfter(sale.soldAt()))
              .max(Comparator.comparing(revision -> time(revision.get("updated_at"))))
              .orElseThrow();
      expected.add(
          List.of(sale.order(), sale.line(), then.get("product_name"), then.get("category"))
              .toString());
    }
    String table = "shop_ml.training_set";
    assertThat(warehouse.rows(table, "order_id", "line", "product_name", "category"))
        .map(List::toString)
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(warehouse.rows(table, "product_name", "category"))
        .map(List::toString)
        .contains("[Blue Mug, Kitchen]", "[Glass Vase, Home]", "[Glass Vase, Garden]")
        .doesNotContain("[Cobalt Mug, Kitchen]");
  }

  private static void checkRecentOrders(Warehouse warehouse, List<Sale> sales) {
    Collection<Sale> orders =
        sales.stream().collect(toMap(Sale::order, sale -> sale, (first, other) -> first)).values();
    List<String> expected = new ArrayList<>();
    for (Sale order : orders) {
      long recent =
          orders.stream()
              .filter(other -> other.customer().equals(order.customer()))
              .filter(
                  other ->
                      Range.closed(order.soldAt().minusDays(30), order.soldAt())
                          .contains(other.soldAt()))
              .count();
      expected.add(List.of(order.order(), recent).toString());
    }
    assertThat(warehouse.rows("shop_ml.order_features", "order_id", "orders_30_days"))
        .map(List::toString)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static void checkRevenue(Warehouse warehouse, List<Sale> sales) {
    Map<List<Object>, BigDecimal> expected = new HashMap<>();
    for (Sale sale : sales) {
      LocalDate month = sale.soldAt().toLocalDate().withDayOfMonth(1);
      expected.merge(
          Arrays.asList(month, sale.product(), "product"), sale.total(), BigDecimal::add);
      expected.merge(Arrays.asList(month, null, "month"), sale.total(), BigDecimal::add);
      expected.merge(Arrays.asList(null, null, "all"), sale.total(), BigDecimal::add);
    }
    assertThat(
            warehouse.rows(
                "shop_reports.revenue", "sold_in", "product_name", "total_of", "revenue"))
        .hasSize(expected.size())
        .allSatisfy(row -> assertThat(row.get(3)).isEqualTo(expected.get(row.subList(0, 3))));
  }

  private static void checkPresentations(Warehouse warehouse) {
    Map.of("shop_reports.sales_by_day", "day", "shop_reports.sales_by_customer", "bucket[8]")
        .forEach(
            (table, transform) -> {
              assertThat(warehouse.table(table).spec().fields())
                  .map(field -> field.transform().toString())
                  .containsExactly(transform);
              assertThat(warehouse.rows(table))
                  .containsExactlyInAnyOrderElementsOf(warehouse.rows("shop.sales"));
            });
  }

  private static LocalDateTime time(String text) {
    return LocalDateTime.parse(text.replace(' ', 'T'));
  }

  private static Map<String, String> exported(Sale sale) {
    return Map.of(
        "order_id", sale.order(),
        "line", sale.line(),
        "sold_on", sale.soldAt().toLocalDate().toString(),
        "product_name", sale.product(),
        "quantity", sale.quantity(),
        "line_total", sale.total().toPlainString());
  }

  /** Works the sales out from the files alone, in which a key's later record is its newer one. */
  private static List<Sale> salesIn(Path data) throws IOException {
    Map<String, String> products = new HashMap<>();
    for (Path file : filesIn(data.resolve("products"))) {
      csv(file).forEach(row -> products.put(row.get("product_id"), row.get("product_name")));
    }
    Map<String, String> customers = new HashMap<>();
    for (Path file : filesIn(data.resolve("customers"))) {
      for (String line : Files.readAllLines(file)) {
        JsonNode row = JSON.readTree(line);
        customers.put(row.path("customer_id").asText(), row.path("customer_name").asText());
      }
    }
    Map<List<String>, CSVRecord> lines = new HashMap<>();
    for (Path file : filesIn(data.resolve("line_items"))) {
      csv(file).stream()
          .filter(row -> new BigDecimal(row.get("price")).signum() >= 0)
          .forEach(row -> lines.put(List.of(row.get("order_id"), row.get("line")), row));
    }
    return lines.values().stream()
        .filter(row -> !row.get("status").equals("void"))
        .map(
            row ->
                new Sale(
                    row.get("order_id"),
                    row.get("line"),
                    time(row.get("sold_at")),
                    row.get("product_id"),
                    Objects.requireNonNull(products.get(row.get("product_id"))),
                    Objects.requireNonNull(customers.get(row.get("customer_id"))),
                    row.get("quantity"),
                    new BigDecimal(row.get("price")).multiply(new BigDecimal(row.get("quantity")))))
        .toList();
  }

  private static List<CSVRecord> csv(Path file) throws IOException {
    try (CSVParser parser =
        CSVParser.parse(file, UTF_8, CSVFormat.RFC4180.builder().setHeader().get())) {
      return parser.getRecords();
    }
  }
}
