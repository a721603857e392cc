package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.MART;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery.Running;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class OtherEngineTest {
  private static final List<String> TABLES =
      List.of("raw.items", "items", "totals", "mart.doubled");

  @RegisterExtension final Scenario shop = new Scenario();

  @BeforeEach
  void define() throws Exception {
    shop.define(ITEMS_AND_TOTALS + MART).send("1 a 10", "2 a 20", "3 b 30", "4 b 40");
  }

  @Test
  void updatesAndDeletesAreRightAfterAnotherEngineCompactsOrExpiresUnderARunningJob()
      throws Exception {
    Running run = shop.follow();
    shop.awaitRows(run, "mart.doubled", "a 60", "b 140");
    shop.send("1 a 11");
    shop.awaitRows(run, "mart.doubled", "a 62", "b 140");

    try (OtherEngine engine = new OtherEngine(shop)) {
      TABLES.forEach(engine::expireAllButNewest);
      engine.compact("raw.items");
      shop.send("2 b 21");
      shop.awaitRows(run, "mart.doubled", "a 22", "b 182");
      assertThat(shop.epochs("audit.commits")).as("No index points into the raw layer").hasSize(1);

      for (String table : TABLES) {
        engine.compact(table);
      }
      shop.send("3 a 31");
      shop.sendTombstone(4);
      shop.awaitRows(run, "mart.doubled", "a 84", "b 42");
      shop.assertRows("items", "1 a 11", "2 b 21", "3 a 31");

      compactAndExpire(engine);
      shop.sendTombstone(2);
      shop.send("1 a 12");
      shop.awaitRows(run, "mart.doubled", "a 86");
    }

    run.stop().succeeded();
    shop.assertRows("items", "1 a 12", "3 a 31");
    shop.assertRows("totals", "a 43");
    shop.assertArchived(10);
  }

  @Test
  void aCompactionUnderARunningJobStartsOnlyItsOwnTableOver() throws Exception {
    Running run = shop.follow();
    try (OtherEngine engine = new OtherEngine(shop)) {
      for (int round = 1; round <= 2; round++) {
        engine.compact("totals");
        shop.send("1 a " + round);
        shop.awaitRows(run, "totals", "a " + (20 + round), "b 70");
      }
    }
    shop.awaitRows(run, "mart.doubled", "a 44", "b 140");
    assertThat(run.stop().succeeded().err())
        .contains("Phase 1 builds only totals")
        .doesNotContain("builds its tables");
    shop.call("verify").succeeded();
  }

  @Test
  void updatesAndDeletesAreRightAfterAnotherEngineCompactsOrExpiresBetweenRuns() throws Exception {
    shop.run();

    try (OtherEngine engine = new OtherEngine(shop)) {
      for (String table : TABLES) {
        engine.compact(table);
      }
      shop.send("1 a 11");
      shop.sendTombstone(4);
      shop.run();
      shop.assertRows("items", "1 a 11", "2 a 20", "3 b 30");
      shop.assertRows("mart.doubled", "a 62", "b 60");

      TABLES.forEach(engine::expireAllButNewest);
      shop.send("2 b 21");
      shop.run();
      shop.assertRows("mart.doubled", "a 22", "b 102");

      compactAndExpire(engine);
      shop.sendTombstone(1);
      shop.send("3 b 31");
      shop.run();
    }

    shop.assertRows("items", "2 b 21", "3 b 31");
    shop.assertRows("totals", "b 52");
    shop.assertRows("mart.doubled", "b 104");
    shop.assertArchived(9);
  }

  @Test
  void newConsumerReadsTablesOfWhichOnlyAnotherEnginesSnapshotIsLeft() throws Exception {
    shop.write(ITEMS_AND_TOTALS);
    shop.run();
    try (OtherEngine engine = new OtherEngine(shop)) {
      for (String table : List.of("raw.items", "items", "totals", "audit.commits")) {
        engine.compact(table);
        engine.expireAllButNewest(table);
      }
    }

    shop.write(ITEMS_AND_TOTALS + MART);
    shop.run();

    shop.assertRows("mart.doubled", "a 60", "b 140");
    shop.assertArchived(4);
  }

  /** Leaves no snapshot that Refinery made. */
  private static void compactAndExpire(OtherEngine engine) throws IOException {
    for (String table : TABLES) {
      engine.compact(table);
      engine.expireAllButNewest(table);
    }
  }
}
