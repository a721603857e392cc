package dev.refinery.faults;

import dev.refinery.testing.TestRefinery.Running;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class HeldRowsTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void aRowComesAndGoesWithItsParentWhileFollowingAndAfterARebuild() throws Exception {
    shop.define(
            """
            sources: {items: {key: [id]}}
            tables:
              sound:
                key: [id]
                sql: SELECT id, n FROM items
                references: [{columns: [n], to: items, hold: true}]
            """)
        .send("1 a 2", "3 a 3");
    Running run = shop.follow();
    shop.assertRows("sound", "3 3");
    shop.assertRows("audit.orphans", "sound items 2 1");

    shop.send("2 a 3");
    shop.awaitRows(run, "sound", "1 2", "2 3", "3 3");
    shop.assertRows("audit.orphans");

    shop.sendTombstone(3);
    shop.awaitRows(run, "sound", "1 2");
    run.stop().succeeded();

    shop.call("rebuild").succeeded();
    shop.assertRows("sound", "1 2");
    shop.assertRows("audit.orphans", "sound items 3 1");
  }
}
