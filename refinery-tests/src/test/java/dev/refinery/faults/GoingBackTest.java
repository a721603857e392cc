package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.TableName;
import dev.refinery.local.EmbeddedCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Something outside the job is older than the job believes. */
@Tag("faults")
class GoingBackTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void catalogRestoredFromABackupIsFilledInFromKafka() throws Exception {
    shop.define(Scenario.ITEMS_AND_TOTALS).send("1 a 10");
    shop.run();
    Path catalog = shop.state().resolve("catalog.db");
    byte[] backup = Files.readAllBytes(catalog);
    for (String item : List.of("2 a 20", "3 b 30")) {
      shop.send(item);
      shop.run();
    }

    Files.write(catalog, backup);
    shop.send("4 b 40");

    assertThat(shop.run().err()).contains("the catalog is older than the checkpoint");
    shop.assertRows("totals", "a 30", "b 70");
    shop.assertArchived(4);
  }

  @Test
  void rawTableThatWasRolledBackDoublesNothing() throws Exception {
    shop.define("sources: {items: {format: json}}\n" + Scenario.TOTALS).send("1 a 10");
    shop.run();
    long first = shop.table("raw.items").currentSnapshot().snapshotId();
    shop.send("2 a 20");
    shop.run();

    try (Lake lake = new LakeAddress(EmbeddedCatalog.properties(shop.state())).open()) {
      lake.load(TableName.raw(shop.name(), "items")).manageSnapshots().rollbackTo(first).commit();
    }
    shop.run();

    shop.assertRows("items", "1 a 10", "2 a 20");
    shop.assertArchived(2);
  }
}
