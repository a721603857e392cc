package dev.refinery.engines;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A copy of the retail example under {@code run --follow}, with nested types and versions added.
 */
final class Shop implements AutoCloseable {
  private static final String LINE_ITEMS_HEADER =
      "order_id,line,sold_at,customer_id,product_id,quantity,price,status,updated_at\n";
  private static final List<String> LOGS =
      List.of("commits", "commits_ml", "commits_reports", "commits_mart", "commits_partner");

  private static final String SUPPLIERS =
      """
      sources:
        suppliers:
          files: data/suppliers/*.jsonl
          key: [supplier_id]
          delete_when: closed
          partition_by: [region]
          columns:
            credit: decimal(38,4)
            logo: bytes
            rank: int
            stock: map<bigint>
            terms: map
            contacts.share: decimal(5,2)
      """;

  private static final String TABLES =
      """
      tables:
        supplier_book:
          key: [supplier_id]
          partition_by: [year(since)]
          sql: SELECT supplier_id, since, seen_at, address, contacts, stock, terms FROM suppliers
          versions:
            1: [supplier_id, address.city AS city, "contacts[1].name AS contact", "stock['mug'] AS mugs"]
            2: [supplier_id, seen_at, address, contacts, stock, terms]
        sales:
          versions:
            1: [order_id, line, sold_at, product_name, line_total AS total, quantity / 4 AS boxes]
            2: ["CAST(line_total AS DECIMAL(38, 2)) / 7 AS daily", "CAST(price AS DECIMAL(38, 9)) / (price + 0.3) AS part"]
      """;

  private final TestRefinery refinery;
  private final TestRefinery.Running run;
  private final Lake lake;
  private long records;
  private int deliveries;

  /** Returns once the run follows the example's data and these suppliers. */
  Shop(Path folder, String suppliers) throws IOException {
    refinery = new TestRefinery(folder);
    Path example = Engines.HOME.resolve("examples/retail");
    for (String part : List.of("data", "tables", "consumers")) {
      try (Stream<Path> paths = Files.walk(example.resolve(part))) {
        for (Path file : paths.filter(Files::isRegularFile).toList()) {
          String text = Files.readString(file);
          refinery.write(example.relativize(file).toString(), text);
          if (part.equals("data")) {
            records += text.lines().count() - (file.toString().endsWith(".csv") ? 1 : 0);
          }
        }
      }
    }
    refinery.write(
        "refinery.yaml",
        Files.readString(example.resolve("refinery.yaml"))
                .replaceFirst("(?m)^sources:\n", SUPPLIERS)
                .replaceFirst("(?m)^tables:\n  sales:.*\n", TABLES)
                .replace(
                    "[product_id]}",
                    "[product_id], versions: {1: [product_id, return_probability]}}")
            + "\ncommit_every: 2s\n");
    refinery.write("data/suppliers/first.jsonl", suppliers);
    records += suppliers.lines().count();
    run = refinery.follow();
    try {
      run.awaitFollowing();
    } catch (AssertionError e) {
      refinery.close();
      throw e;
    }
    lake = new LakeAddress(EmbeddedCatalog.properties(folder.resolve(".refinery"))).open();
  }

  TestRefinery refinery() {
    return refinery;
  }

  Lake lake() {
    return lake;
  }

  void deliverLineItems(String lines) throws IOException {
    deliver("data/line_items/later-%02d.csv", LINE_ITEMS_HEADER, lines);
  }

  void deliverSuppliers(String lines) throws IOException {
    deliver("data/suppliers/later-%02d.jsonl", "", lines);
  }

  private void deliver(String name, String header, String lines) throws IOException {
    Path folder = refinery.folder();
    Path whole = Files.writeString(folder.resolve("delivery"), header + lines);
    Files.move(whole, folder.resolve(name.formatted(++deliveries)), ATOMIC_MOVE);
    records += lines.lines().count();
  }

  /** Waits until each job has all that was delivered, and returns its commit, by its log's name. */
  Map<String, Commit> awaitCommits() {
    Map<String, Commit> commits = new TreeMap<>();
    for (String log : LOGS) {
      run.await(
          () -> {
            CommitLog.last(lake, new TableName("shop_audit", log))
                .filter(commit -> commit.offsets().records() == records)
                .ifPresent(commit -> commits.put(log, commit));
            return commits.containsKey(log);
          });
    }
    return commits;
  }

  /** Ends the run, and returns what it said. */
  String stop() {
    String said = run.stop().succeeded().err();
    // A stop does not wait for the mart and the export.
    refinery.call("run").succeeded();
    return said;
  }

  @Override
  public void close() {
    refinery.close();
    lake.close();
  }
}
