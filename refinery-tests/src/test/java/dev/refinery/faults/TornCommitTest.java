package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A failed commit ends a run where a crash would: some tables have the checkpoint, and others not.
 */
@Tag("faults")
class TornCommitTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void deathBetweenTwoTablesCommitsIsRepairedFromTheTablesWhenTheCheckpointIsLost()
      throws Exception {
    shop.withFaultyCatalog()
        .define("sources: {items: {key: [id], delete_when: \"kind = 'gone'\"}}\n" + TOTALS)
        .send("1 a 10", "2 a 20", "3 b 30");
    shop.run();

    dieBeforeCommitOf("totals", "3 gone 0");
    shop.assertRows("items", "1 a 10", "2 a 20");
    shop.assertRows("totals", "a 30", "b 30");
    shop.loseCheckpoints();
    shop.run();
    shop.assertRows("totals", "a 30");

    dieBeforeCommitOf("audit.commits", "2 b 21");
    shop.loseCheckpoints();
    shop.send("1 a 11");
    shop.run();

    shop.assertRows("items", "1 a 11", "2 b 21");
    shop.assertRows("totals", "a 11", "b 21");
    shop.assertArchived(6);
  }

  @Test
  void appendOnlyTableThatIsAheadOfTheOthersDoublesNothingWhenTheCheckpointIsLost()
      throws Exception {
    shop.withFaultyCatalog().define("sources: {items: {format: json}}\n" + TOTALS).send("1 a 10");
    shop.run();

    dieBeforeCommitOf("raw.items", "2 a 20");
    shop.assertRows("items", "1 a 10", "2 a 20");
    shop.assertArchived(1);
    shop.loseCheckpoints();
    shop.run();

    dieBeforeCommitOf("audit.commits", "3 b 30");
    shop.loseCheckpoints();
    shop.run();

    shop.assertRows("items", "1 a 10", "2 a 20", "3 b 30");
    shop.assertRows("totals", "a 30", "b 30");
    shop.assertArchived(3);
  }

  @Test
  void kafkaTombstoneStaysDeadWhenTheRunDiedBetweenItsRowAndItsRecordOfTheDelete()
      throws Exception {
    shop.withFaultyCatalog()
        .define("sources: {items: {key: [id], order_by: n}}")
        .send("1 a 10", "2 a 20");
    shop.run();

    shop.sendTombstone(2);
    dieBeforeCommitOf("audit.tombstones_items");
    shop.loseCheckpoints();
    dieBeforeCommitOf("items");
    shop.loseCheckpoints();
    shop.send("2 a 15");
    shop.run();

    shop.assertRows("items", "1 a 10");
  }

  @Test
  void firstCommitAfterATornOneCoversTheRowsThatATableAlreadyHad() throws Exception {
    shop.withFaultyCatalog().withOneCommitPerRun().define(ITEMS_AND_TOTALS).send("1 a 10");
    shop.run();

    // No commit falls among these, and later the job reads them slowly and commits often.
    dieBeforeCommitOf(
        "raw.items",
        IntStream.rangeClosed(2, 3000).mapToObj(id -> id + " a 1").toArray(String[]::new));
    shop.loseCheckpoints();
    shop.flink("execution.checkpointing.interval", "10 ms")
        .kafka("max.poll.records", "1")
        .write(ITEMS_AND_TOTALS);

    shop.run();

    assertThat(shop.commits("audit.commits").get(1).offsets())
        .isEqualTo(Iterables.getLast(shop.commits("audit.commits")).offsets());
    shop.assertRows("totals", "a 3009");
  }

  @Test
  void anEditAfterATornCommitBuildsOnlyItsOwnTable() throws Exception {
    shop.withFaultyCatalog().withOneCommitPerRun().define(ITEMS_AND_TOTALS).send("1 a 10");
    shop.run();
    dieBeforeCommitOf("totals", "2 a 20");

    shop.write(ITEMS_AND_TOTALS + "  ids: {sql: SELECT id FROM items}\n");
    shop.send("1 b 11");
    assertThat(shop.run().err()).contains("Phase 1 builds only ids:");
    shop.assertRows("totals", "a 20", "b 11");
    shop.assertRows("ids", "1", "2");
    shop.call("verify").succeeded();
  }

  private void dieBeforeCommitOf(String table, String... items) {
    List<LoggedCommit> before = shop.commits("audit.commits");
    shop.send(items);
    FaultyCatalog.failCommit(shop.folder(), shop.qualified(table), Reply.UNKNOWN);

    assertThat(shop.failure("run")).contains("The catalog does not answer");

    assertThat(shop.commits("audit.commits")).as("What readers go by").isEqualTo(before);
  }
}
