package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Fresh queries where the stored rows and the new records do not simply add up. */
@Tag("faults")
class FreshTest {
  private static final String PROJECT =
      """
      sources:
        items: {key: [id], order_by: n, retain: {raw: 100ms}}
        stock: {files: {path: in/*, redelivery: replace}, key: [id]}
        days: {files: {path: in/*, redelivery: replace}}
      tables:
        kinds: {key: [kind], sql: "SELECT kind, n FROM items"}
      """;

  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  @Test
  void itFollowsWiderNumbersAndReplacedFilesAndRefusesWhatARunWould() throws Exception {
    shop.define(PROJECT);
    shop.send("1 a 10", "2 b 10", "3 c 10");
    shop.sendTombstone(3);
    deliver("a.csv", "id,n\n1,1\n");
    deliver("b.csv", "id,n\n1,2\n2,2\n");
    shop.run();
    shop.assertArchived(0);

    // The run lands the file and then stops at the mistake, so all of this stays in Kafka.
    shop.send("1 a 10000000000000000005", "3 c 9", "4 b 1");
    deliver("b.csv", "id,n\n3,3\n");
    shop.write(PROJECT + "  broken: {sql: SELECT FROM}\n");
    assertThat(shop.call("run").status()).isEqualTo(2);
    shop.write(PROJECT);

    String sql =
        """
        SELECT 'item', id, n FROM items UNION ALL SELECT 'stock', id, n FROM stock
        UNION ALL SELECT 'day', id, n FROM days
        """;
    assertThat(shop.query(sql, "--fresh"))
        .containsExactly(
            "day,1,1",
            "day,3,3",
            "item,1,10000000000000000005",
            "item,2,10",
            "item,4,1",
            "stock,1,1",
            "stock,3,3");
    assertThat(shop.failure("query", "--fresh", "SELECT * FROM kinds"))
        .contains("several rows for the key (kind = b)");

    shop.write(PROJECT + "  coloured: {sql: SELECT colour FROM items}\n");
    assertThat(shop.failure("query", "--fresh", "SELECT * FROM coloured"))
        .contains("waits for the column \"colour\"");

    shop.broker().deleteBefore(shop.topic(), 5);
    assertThat(shop.failure("query", "--fresh", "SELECT * FROM items"))
        .contains("Kafka deleted offsets 4 to 4");
    assertThat(shop.query("SELECT COUNT(*) FROM days", "--fresh")).containsExactly("2");
  }

  private void deliver(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(shop.folder().resolve("in")).resolve(name), text);
  }
}
