package dev.refinery.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.lake.Commit;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.testing.FileTree;
import dev.refinery.testing.Warehouse;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Spark, Trino and PyIceberg on the example. It gets deliveries that move and delete rows, then is
 * compacted by Spark as records arrive, then gets more such deliveries.
 */
@Tag("servers")
class EnginesTest {
  /** The tables in which the deliveries move or delete rows. */
  private static final List<String> CHANGED =
      List.of(
          "shop.suppliers",
          "shop.supplier_book",
          "shop.line_items",
          "shop.sales",
          "shop_reports.sales_by_customer");

  private static final List<String> COMPACTED =
      List.of(
          "shop_raw.line_items", "shop_reports.sales_by_customer", "shop.sales", "shop.line_items");
  private static final int CONFLICTS_MAX = 20;

  @TempDir static Path folder;

  private static final List<AutoCloseable> OPENED = new ArrayList<>();
  private static Path project;
  private static Engine spark;
  private static Engine trino;
  private static Engine pyIceberg;
  private static Shop shop;
  private static Warehouse warehouse;
  private static Map<String, Commit> earlier;
  private static String said;
  private static List<Path> kept;
  private static final List<Path> ORPHANS = new ArrayList<>();

  @BeforeAll
  static void deliverAndCompact() throws IOException {
    project = folder.resolve("shop");
    spark = closeLater(Engines.spark(folder.resolve("spark"), project));
    pyIceberg = closeLater(Engines.pyIceberg(folder.resolve("pyiceberg")));
    shop = closeLater(new Shop(project, suppliers()));
    trino =
        closeLater(
            Engines.trino(
                folder.resolve("trino"), Engines.documented("Trino", "properties", project)));
    warehouse = closeLater(new Warehouse(project));
    shop.awaitCommits();

    // Order 1001 moves to another month, day and bucket, and a line of order 1002 goes.
    shop.deliverLineItems(
        """
        1001,1,2025-05-03 23:30:00,107,8,1,11.00,sold,2025-07-01 10:00:00
        1002,1,2025-01-06 12:05:00,107,3,7,15.50,void,2025-07-01 10:00:00
        """);
    shop.deliverSuppliers(
        """
        {"supplier_id": 2, "region": "north", "since": "2024-02-29", "address": {"city": "Oslo"}, "closed": false}
        {"supplier_id": 5, "closed": true}
        """);
    earlier = shop.awaitCommits();

    for (int i = 0; i < COMPACTED.size(); i++) {
      shop.deliverLineItems(
          """
          %d,1,2025-06-30 09:00:00,101,1,3,6.80,sold,2025-07-02 10:00:00
          1002,2,2025-01-06 12:05:00,107,4,%d,12.00,sold,2025-07-02 10:00:00
          """
              .formatted(9000 + i, 20 + i));
      compact(COMPACTED.get(i));
    }
    // Only a job that has got over the compaction can commit this.
    shop.deliverLineItems("9100,1,2025-06-30 09:00:00,101,1,3,6.80,sold,2025-07-03 10:00:00\n");
    shop.awaitCommits();

    shop.deliverLineItems(
        """
        1001,1,2024-12-31 23:59:59,120,8,2,11.00,sold,2025-07-04 10:00:00
        9000,1,2025-06-30 09:00:00,101,1,3,6.80,void,2025-07-04 10:00:00
        """);
    shop.deliverSuppliers(
        """
        {"supplier_id": 6, "region": "a/b=c", "since": "1969-12-31", "stock": {"mug": 1}, "closed": false}
        {"supplier_id": 7, "closed": true}
        """);
    shop.awaitCommits();
    removeOrphans();
    said = shop.stop();
  }

  @AfterAll
  static void stop() throws Exception {
    IOUtils.closeAll(OPENED);
  }

  @Test
  void eachEngineReadsEveryTable() {
    assertThat(warehouse.tableNames())
        .containsAll(CHANGED)
        .contains(
            "shop_raw.customers",
            "shop_audit.rejects",
            "shop_audit.commits_ml",
            "shop_mart.fact_sales");
    List<Read> reads = new ArrayList<>();
    for (String table : warehouse.tableNames()) {
      reads.add(new Read(table, null, null, Rows.of(head(table))));
    }
    assertEachEngineGives(reads);
  }

  @Test
  void eachEngineReadsEarlierSnapshots() {
    List<Read> reads = new ArrayList<>();
    for (String table : CHANGED) {
      long id =
          earlier
              .get(table.startsWith("shop.") ? "commits" : "commits_reports")
              .snapshots()
              .get(table);
      Rows rows = Rows.of(at(table, id));
      assertThat(rows).as(table).isNotEqualTo(Rows.of(head(table)));
      reads.add(new Read(table, id, null, rows));
    }
    assertEachEngineGives(reads);
  }

  /**
   * Engines skip partitions, files and pages by the bounds and dictionaries that Refinery wrote.
   */
  @Test
  void eachEngineFindsRowsByFilters() {
    assertEachEngineGives(
        List.of(
            filtered(
                "shop_reports.sales_by_customer",
                "customer_id = 120",
                row -> Long.valueOf(120).equals(row.get("customer_id"))),
            filtered(
                "shop.sales",
                "product_name = 'Oak Tray' AND price > 15.49",
                row ->
                    "Oak Tray".equals(row.get("product_name"))
                        && ((BigDecimal) row.get("price")).compareTo(new BigDecimal("15.49")) > 0),
            filtered(
                "shop.sales", "customer_name IS NULL", row -> row.get("customer_name") == null),
            filtered(
                "shop.suppliers", "region = 'a/b=c'", row -> "a/b=c".equals(row.get("region"))),
            filtered(
                "shop.suppliers",
                "address.city = 'Zoë 😀'",
                row ->
                    row.get("address") instanceof Map<?, ?> address
                        && "Zoë 😀".equals(address.get("city")))));
  }

  @Test
  void sparkAndTrinoReadTheVersions() {
    for (String view :
        List.of(
            "shop.sales_v1",
            "shop.sales_v2",
            "shop.supplier_book_v1",
            "shop.supplier_book_v2",
            "shop_ml.product_returns_v1")) {
      RowType columns = FlinkSchemaUtil.convert(warehouse.view(view).schema());
      String sql = "SELECT * FROM " + view;
      Rows rows = Rows.of(columns, query(sql));
      assertThat(rows.values()).as(view).isNotEmpty();
      inParallel(List.of(spark, trino), engine -> engine.assertGives(sql, rows));
    }
  }

  @Test
  void documentedStatementsReadOneCommit() {
    Commit commit = earlier.get("commits");
    String time =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS")
            .format(commit.committedAt().atOffset(ZoneOffset.UTC));
    String join =
        "SELECT COUNT(*) AS n FROM sales s JOIN customers c ON s.customer_id = c.customer_id";
    long joined = query(join, "--as-of", time).findFirst().orElseThrow().get("n").asLong();
    inParallel(
        List.of(spark, trino),
        engine -> {
          List<String> sql = statements(engine.toString());
          assertThat(sql).hasSize(2);
          JsonNode cut = engine.ask(sql.get(0).replace("2026-03-31 12:30:00", time)).at("/rows/0");
          assertThat(cut.valueStream().map(JsonNode::asLong))
              .containsExactly(
                  commit.id(),
                  commit.snapshots().get("shop.sales"),
                  commit.snapshots().get("shop.customers"));
          String count =
              sql.get(1)
                  .replace("8215734092210457317", cut.get(1).asText())
                  .replace("3391802754410286640", cut.get(2).asText());
          assertThat(engine.ask(count).at("/rows/0/0").asLong()).isEqualTo(joined);
        });
    pyIceberg.assertGives(
        Engines.documented("PyIceberg", "python", project), Rows.of(head("shop.sales")));
  }

  @Test
  void sparksCompactionLosesNothing() {
    for (String table : COMPACTED) {
      List<Snapshot> sparks = new ArrayList<>();
      warehouse.table(table).snapshots().forEach(sparks::add);
      sparks.removeIf(snapshot -> !"spark".equals(snapshot.summary().get("engine-name")));
      assertThat(sparks)
          .as(table)
          .extracting(Snapshot::operation)
          .containsExactly(DataOperations.REPLACE);
      assertThat(Rows.of(at(table, sparks.get(0).snapshotId())).values())
          .as(table)
          .containsExactlyInAnyOrderElementsOf(
              Rows.of(at(table, sparks.get(0).parentId())).values());
    }
    assertThat(said).contains("another writer changed");
    for (String table :
        List.of("shop.line_items", "shop.sales", "shop_reports.sales_by_customer")) {
      assertThat(Rows.of(head(table)).values())
          .as(table)
          .hasSize(354 - 2 + 5)
          .filteredOn(row -> (Long) row.get("order_id") <= 1002 && (Long) row.get("line") <= 2)
          .extracting("order_id", "line", "quantity", "sold_at")
          .containsExactlyInAnyOrder(
              tuple(1001L, 1L, 2L, LocalDateTime.parse("2024-12-31T23:59:59")),
              tuple(1002L, 2L, 23L, LocalDateTime.parse("2025-01-06T12:05")));
    }
    shop.refinery().call("verify").succeeded();
  }

  @Test
  void removingOrphansSparesSchemasAndCopiesOfFiles() {
    assertThat(ORPHANS).hasSize(3).noneMatch(Files::exists);
    assertThat(kept)
        .anyMatch(file -> file.toString().endsWith(".avsc"))
        .anyMatch(file -> file.toString().endsWith(".csv.gz"))
        .allMatch(Files::exists);
  }

  /** Without delete files, the other tests would say nothing about them. */
  @Test
  void changedTablesHaveDeleteFiles() {
    for (String table : List.of("shop.suppliers", "shop.line_items", "shop.sales")) {
      for (TableSnapshot read :
          List.of(head(table), at(table, earlier.get("commits").snapshots().get(table)))) {
        assertThat(read.files()).as(table).anyMatch(file -> !file.deletes().isEmpty());
      }
    }
  }

  /** A read of a table, and the rows that it must give. */
  private record Read(String table, @Nullable Long snapshot, @Nullable String filter, Rows rows) {
    void assertIn(Engine engine) {
      if (engine == pyIceberg) {
        // PyIceberg 0.11 rebuilds such a collection without its nulls, whoever wrote the file.
        engine.assertGives(python(), rows.withoutNullCollectionsOfStructs());
      } else {
        engine.assertGives(sql(), rows);
      }
    }

    private String python() {
      return "rows = catalog.load_table('%s').scan(\"%s\", snapshot_id=%s).to_arrow()"
          .formatted(table, filter == null ? "true" : filter, snapshot == null ? "None" : snapshot);
    }

    private String sql() {
      return "SELECT * FROM "
          + table
          + (snapshot == null ? "" : " FOR VERSION AS OF " + snapshot)
          + (filter == null ? "" : " WHERE " + filter);
    }
  }

  private static Read filtered(
      String table, String filter, Predicate<Map<String, @Nullable Object>> same) {
    Rows rows = Rows.of(head(table)).where(same);
    assertThat(rows.values()).as(filter).isNotEmpty();
    return new Read(table, null, filter, rows);
  }

  private static void assertEachEngineGives(List<Read> reads) {
    // This opens the catalog.
    pyIceberg.ask(Engines.documented("PyIceberg", "python", project));
    inParallel(
        List.of(trino, pyIceberg, spark), engine -> reads.forEach(read -> read.assertIn(engine)));
  }

  /** Returns only when all have ended, so that after a failure no two tests share an engine. */
  private static void inParallel(List<Engine> engines, Consumer<Engine> check) {
    CompletableFuture.allOf(
            engines.stream()
                .map(
                    engine ->
                        CompletableFuture.runAsync(
                            () -> check.accept(engine), task -> new Thread(task).start()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  /** Spark's commit is refused whenever one of Refinery's has just changed the same files. */
  private static void compact(String table) {
    String call = statements("Compacting from outside").get(0).replace("shop.sales", table);
    for (int conflicts = 0; conflicts < CONFLICTS_MAX; conflicts++) {
      JsonNode error = spark.attempt(call).get("error");
      if (error == null) {
        return;
      }
      assertThat(error.asText()).containsAnyOf("ValidationException", "CommitFailedException");
    }
    spark.ask(call);
  }

  /** Each way of cleaning up gets a raw table, with a true orphan to show that it has worked. */
  private static void removeOrphans() throws IOException {
    for (String source : List.of("line_items", "products", "customers")) {
      Table raw = shop.lake().load(TableName.raw("shop", source));
      new RawSchemas(raw).adopt(1, "\"long\"");
      ORPHANS.add(Files.writeString(Path.of(URI.create(raw.location())).resolve("orphan"), "x"));
    }
    List<Path> all =
        FileTree.of(project.resolve(".refinery/warehouse/shop_raw")).stream()
            .map(File::toPath)
            .toList();
    for (Path file : all) {
      assertThat(file.toFile().setLastModified(1000) || Files.notExists(file)).isTrue();
    }
    kept = all.stream().filter(file -> file.toString().matches(".*\\.(avsc|gz)")).toList();
    String call =
        "CALL refinery.system.remove_orphan_files(table => 'shop_raw.%s', prefix_listing => %s)";
    spark.ask(call.formatted("line_items", false));
    spark.ask(call.formatted("products", true));
    trino.ask("ALTER TABLE shop_raw.customers EXECUTE remove_orphan_files");
  }

  private static List<String> statements(String heading) {
    return Splitter.on(';')
        .trimResults()
        .omitEmptyStrings()
        .splitToList(Engines.documented(heading, "sql", project));
  }

  private static Stream<JsonNode> query(String sql, String... options) {
    String[] words =
        Stream.concat(Stream.of("query", "--format", "jsonl", sql), Stream.of(options))
            .toArray(String[]::new);
    return shop.refinery().call(words).succeeded().out().lines().map(Engine::parse);
  }

  private static TableSnapshot head(String table) {
    List<String> parts = Splitter.on('.').splitToList(table);
    TableName name = new TableName(parts.get(0), parts.get(1));
    return TableSnapshot.head(name, shop.lake().load(name));
  }

  private static TableSnapshot at(String table, long snapshot) {
    TableSnapshot head = head(table);
    return TableSnapshot.at(head.name(), head.table(), snapshot).orElseThrow();
  }

  /** Four with odd values, and so many plain ones that two deletes cause no compaction. */
  private static String suppliers() throws IOException {
    StringBuilder lines =
        new StringBuilder(
            Resources.toString(
                Resources.getResource(EnginesTest.class, "suppliers.jsonl"),
                StandardCharsets.UTF_8));
    for (int id = 5; id <= 100; id++) {
      lines.append(
          """
          {"supplier_id": %d, "region": "north", "since": "2019-01-01", "contacts": [{"name": "Desk %<d"}]}
          """
              .formatted(id));
    }
    return lines.toString();
  }

  private static <T extends AutoCloseable> T closeLater(T opened) {
    OPENED.add(0, opened);
    return opened;
  }
}
