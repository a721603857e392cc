package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static dev.refinery.faults.Scenario.MART;
import static dev.refinery.faults.Scenario.awaitOutput;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.TestRefinery.Running;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("faults")
class FencingTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void olderOfTwoRunsIsFencedOutAndTheNewerGoesOn(@TempDir Path copy) throws Exception {
    // The profile names its catalog by path, so a copy of the project shares it.
    shop.withFaultyCatalog().define(ITEMS_AND_TOTALS + MART);
    shop.send("1 a 10", "2 b 20");
    Running older = shop.follow();
    shop.awaitRows(older, "mart.doubled", "a 20", "b 40");
    Files.copy(shop.folder().resolve("refinery.yaml"), copy.resolve("refinery.yaml"));

    try (TestRefinery second = new TestRefinery(copy)) {
      // The older run has work in hand while the newer takes over.
      shop.send("1 a 11");
      Running newer = second.follow(Scenario.PROFILE);
      shop.send("3 b 30");

      awaitOutput(older, "error: A newer run has taken over");
      assertThat(older.result().status()).isOne();

      newer.awaitFollowing();
      shop.sendTombstone(2);
      shop.awaitRows(newer, "mart.doubled", "a 22", "b 60");
      newer.stop().succeeded();
    }

    shop.assertRows("items", "1 a 11", "3 b 30");
    shop.assertRows("totals", "a 11", "b 30");
    shop.assertArchived(5);
    assertThat(shop.commits("audit.commits")).extracting(LoggedCommit::id).doesNotHaveDuplicates();
  }
}
