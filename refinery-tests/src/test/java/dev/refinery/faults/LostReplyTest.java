package dev.refinery.faults;

import static dev.refinery.faults.Scenario.ITEMS_AND_TOTALS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.FaultyCatalog;
import dev.refinery.testing.FaultyCatalog.Reply;
import dev.refinery.testing.TestRefinery.Running;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class LostReplyTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void commitWhoseReplyIsLostDoublesNothingAndLosesNoFile() throws Exception {
    shop.withFaultyCatalog().define(ITEMS_AND_TOTALS).send("1 a 0", "2 b 20");
    Running run = shop.follow();

    // The simulation loses replies at every step. Here each kind of table and of reply occurs.
    List<String> tables = List.of("items", "raw.items", "audit.commits");
    int n = 0;
    for (Reply reply : Reply.values()) {
      FaultyCatalog.loseReply(shop.folder(), shop.qualified(tables.get(n % tables.size())), reply);
      shop.send("1 a " + ++n);
      shop.awaitRows(run, "totals", "a " + n, "b 20");
      assertThat(FaultyCatalog.isArmed(shop.folder())).isFalse();
    }
    shop.send("2 b 21");
    shop.awaitRows(run, "totals", "a 4", "b 21");
    run.stop().succeeded();

    shop.assertRows("items", "1 a 4", "2 b 21");
    shop.assertArchived(7);
    assertThat(shop.commits("audit.commits")).extracting(LoggedCommit::id).doesNotHaveDuplicates();
    shop.assertEverySnapshotIsReadable();
  }

  @Test
  void lostReplyToTheFirstCommitOfANewSchemaDoublesNothingAndLosesNoFile() throws Exception {
    shop.withFaultyCatalog().define(ITEMS_AND_TOTALS).send("1 a 10", "2 b 20");
    shop.run();

    FaultyCatalog.loseReply(shop.folder(), shop.qualified("items"), Reply.CONFLICT);
    shop.sendJson(1, "{\"id\": 1, \"kind\": \"a\", \"n\": 11, \"note\": \"new\"}");
    shop.run();
    assertThat(FaultyCatalog.isArmed(shop.folder())).isFalse();
    shop.assertRows("items", "1 a 11 new", "2 b 20 null");

    FaultyCatalog.loseReply(
        shop.folder(), shop.qualified("totals"), Reply.CONFLICT_THEN_UNREACHABLE);
    shop.send("2 b 20.5");
    Running run = shop.follow();
    assertThat(FaultyCatalog.isArmed(shop.folder())).isFalse();
    shop.send("3 b 1");
    shop.awaitRows(run, "totals", "a 11.0", "b 21.5");
    run.stop().succeeded();

    shop.assertRows("items", "1 a 11.0 new", "2 b 20.5 null", "3 b 1.0 null");
    shop.assertArchived(5);
    shop.assertEverySnapshotIsReadable();
  }
}
