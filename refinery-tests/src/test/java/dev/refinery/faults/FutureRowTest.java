package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class FutureRowTest {
  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void statusTellsOfARowFromTheFutureOnlyWhileNewerRecordsLoseToIt() throws Exception {
    shop.withOneCommitPerRun().define("sources: {items: {key: [id], order_by: at}}\n");
    send(1, "2024-05-01");
    send(1, "2924-05-02");
    send(2, "2924-05-02");
    send(3, "2024-05-02");
    shop.run();
    shop.call("status", "--check").succeeded();

    send(1, "2024-05-03");
    send(1, "2024-05-04");
    send(3, "2024-05-01");
    shop.run();
    assertThat(shop.call("status", "--check").out())
        .startsWith("future_row: 2 newer records of " + shop.qualified("items") + " lost to 1 row")
        .contains("(id = 1) at 2924-05-02")
        .hasLineCount(1);

    shop.sendTombstone(1);
    send(1, "2024-05-05");
    shop.run();
    shop.call("status", "--check").succeeded();
  }

  private void send(int id, String day) {
    shop.sendJson(id, "{\"id\": %d, \"at\": \"%sT10:00:00Z\"}".formatted(id, day));
  }
}
