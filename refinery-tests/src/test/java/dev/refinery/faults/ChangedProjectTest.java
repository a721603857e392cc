package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.MART;
import static dev.refinery.faults.Scenario.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class ChangedProjectTest {
  private static final String ITEMS = "sources: {items: {key: [id]}}\n";

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void changedRuleAndRebuildDeriveThePastAgainFromTheRawLayer() throws Exception {
    shop.define(ITEMS_AND_TOTALS).send("1 a 10", "1 a 100", "2 a 20");
    shop.run();
    shop.broker().deleteBefore(shop.topic(), 3);

    shop.write("sources: {items: {key: [id], expect: {small: n < 100}}}\n" + TOTALS);
    shop.run();
    shop.assertRows("items", "1 a 10", "2 a 20");
    shop.assertRows("totals", "a 30");

    assertThat(shop.call("rebuild", "items").succeeded().err())
        .contains("_raw.items from its start");
    shop.assertRows("totals", "a 30");
    assertThat(shop.rows("audit.rejects", "rule", "_kafka_offset")).containsExactly("small 1");
    assertThat(shop.epochs("audit.commits")).hasSize(3);
    shop.assertArchived(3);
  }

  @Test
  void changedSqlAndPartitioningReplaceATableWithNoEmptyOrPartialSnapshot() throws Exception {
    shop.flink("parallelism.default", "2").define(listing("kind AS part", "part"));
    shop.send("1 a 10", "2 a 20", "3 b 30");
    shop.run();
    long complete = shop.table("listing").currentSnapshot().sequenceNumber();

    shop.write(listing("n AS part", "part"));
    shop.run();
    shop.assertRows("listing", "1 10", "2 20", "3 30");
    assertPartitionedBy("part");

    shop.write(listing("n AS part", "id"));
    shop.run();
    shop.assertRows("listing", "1 10", "2 20", "3 30");
    assertPartitionedBy("id");

    shop.write(listing("kind, n", "kind"));
    shop.run();
    shop.assertRows("listing", "1 a 10", "2 a 20", "3 b 30");
    assertPartitionedBy("kind");

    shop.write(listing("n", ""));
    shop.run();
    shop.send("1 b 11");
    shop.run();
    shop.assertRows("listing", "1 11", "2 20", "3 30");
    assertPartitionedBy();

    assertThat(shop.table("listing").snapshots())
        .filteredOn(snapshot -> snapshot.sequenceNumber() >= complete)
        .hasSizeGreaterThanOrEqualTo(6)
        .allSatisfy(
            snapshot ->
                assertThat(shop.rowsAt("listing", snapshot.snapshotId(), "id"))
                    .containsExactly("1", "2", "3"));
  }

  @Test
  void tableAndConsumerAreBackfilledWhenAddedKeptWhenRemovedAndCatchUpWhenAddedAgain()
      throws Exception {
    shop.define(ITEMS).send("1 a 10", "2 b 20");
    shop.run();

    shop.write(ITEMS_AND_TOTALS + MART);
    shop.run();
    shop.assertRows("totals", "a 10", "b 20");
    shop.assertRows("mart.doubled", "a 20", "b 40");

    shop.write(ITEMS + "retain: {snapshots: 100ms, orphans: 100ms}\n");
    shop.send("1 a 11");
    shop.sendTombstone(2);
    shop.run();
    shop.assertRows("items", "1 a 11");
    shop.assertRows("totals", "a 10", "b 20");
    shop.assertRows("mart.doubled", "a 20", "b 40");

    shop.write(ITEMS_AND_TOTALS + MART);
    shop.run();
    shop.assertRows("totals", "a 11");
    shop.assertRows("mart.doubled", "a 22");
  }

  @Test
  void aNewFieldAnEditAndLostCheckpointsWriteOnlyTheRowsThatDiffer() throws Exception {
    String project =
        "sources:\n  items: {key: [id], history: true}\n  all_items: {topic: %s}\n"
                .formatted(shop.topic())
            + TOTALS
            + MART;
    List<String> tables =
        List.of(
            "items",
            "items_history",
            "audit.tombstones_items",
            "all_items",
            "totals",
            "mart.doubled");
    shop.withOneCommitPerRun()
        .flink("parallelism.default", "2")
        .define(project)
        .send("1 a 10", "2 a 20", "3 b 30", "4 c 1");
    shop.sendTombstone(4);
    shop.run();

    shop.sendJson(5, "{\"id\": 5, \"kind\": \"b\", \"n\": 1, \"gift\": true}");
    assertThat(rowsWrittenByARun(tables)).containsExactly(1L, 1L, 0L, 1L, 1L, 1L);

    shop.write(project.replace("SUM(n)", "SUM(IF(id = 1, 0, n))"));
    assertThat(rowsWrittenByARun(tables)).containsExactly(0L, 0L, 0L, 0L, 1L, 1L);

    shop.loseCheckpoints();
    assertThat(rowsWrittenByARun(tables)).containsOnly(0L);
    shop.assertRows("mart.doubled", "a 40", "b 62");
    shop.call("verify").succeeded();
  }

  private List<Long> rowsWrittenByARun(List<String> tables) {
    Map<String, Long> before =
        Maps.toMap(tables, table -> shop.table(table).currentSnapshot().sequenceNumber());
    shop.run();
    return tables.stream()
        .map(
            table ->
                Streams.stream(shop.table(table).snapshots())
                    .filter(
                        it ->
                            it.sequenceNumber() > before.get(table)
                                && !it.operation().equals(DataOperations.REPLACE))
                    .mapToLong(
                        it -> Long.parseLong(it.summary().getOrDefault("added-records", "0")))
                    .sum())
        .toList();
  }

  private static String listing(String columns, String partitionBy) {
    return ITEMS
        + "tables: {listing: {key: [id], sql: \"SELECT id, %s FROM items\"%s}}"
            .formatted(
                columns, partitionBy.isEmpty() ? "" : ", partition_by: [" + partitionBy + "]");
  }

  private void assertPartitionedBy(String... columns) {
    Table table = shop.table("listing");
    assertThat(table.spec().fields())
        .extracting(field -> table.schema().findColumnName(field.sourceId()))
        .containsExactly(columns);
  }
}
