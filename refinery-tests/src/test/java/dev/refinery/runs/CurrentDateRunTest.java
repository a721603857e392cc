package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class CurrentDateRunTest {
  private static final AtomicReference<Instant> NOW = new AtomicReference<>();
  private static final String AGES =
      "SELECT a.age, m.age, m.today FROM ages a JOIN shop_mart.aged m ON a.id = m.id";
  private static final String COMMITS =
      "SELECT MAX(commit_id), MAX(sql_date) FROM shop_audit.commits";

  /** Its copies in the jobs move with it. */
  private record MovedClock() implements InstantSource, Serializable {
    @Override
    public Instant instant() {
      return NOW.get();
    }
  }

  @Test
  void tablesFollowTheDateAndEachCommitRecordsIt(@TempDir Path folder) {
    try (TestRefinery shop = new TestRefinery(folder).with(new MovedClock())) {
      shop.write("orders/1.jsonl", "{\"id\": 1, \"sold\": \"2021-03-01\"}\n")
          .write(
              "refinery.yaml",
              """
              name: shop
              commit_every: 1s
              sources:
                orders: {files: orders/*.jsonl, key: [id], columns: {sold: date}}
              tables:
                ages: {key: [id], sql: "SELECT id, DAYOFYEAR(CURRENT_DATE) - DAYOFYEAR(sold) AS age FROM orders"}
              consumers:
                mart:
                  tables:
                    aged:
                      sql: SELECT id, DAYOFYEAR(CURRENT_DATE) - DAYOFYEAR(sold) AS age, CURRENT_DATE AS today FROM orders
              """);
      NOW.set(Instant.parse("2021-03-03T00:00:00Z"));
      shop.call("run").succeeded();
      assertThat(shop.rows(AGES)).containsExactly("2,2,2021-03-03");

      NOW.set(Instant.parse("2021-03-03T23:59:59Z"));
      shop.call("run").succeeded();
      assertThat(shop.rows(COMMITS)).containsExactly("1,2021-03-03");

      NOW.set(Instant.parse("2021-03-05T00:00:00Z"));
      shop.call("verify").succeeded();
      assertThat(shop.call("check").succeeded().out()).contains("move on to 2021-03-05");
      assertThat(shop.rows("SELECT age, CURRENT_DATE FROM ages")).containsExactly("2,2021-03-05");
      assertThat(shop.rows("--fresh", AGES)).containsExactly("4,4,2021-03-05");
      assertThat(shop.call("run").succeeded().err()).doesNotContain(" builds ");
      assertThat(shop.rows(AGES)).containsExactly("4,4,2021-03-05");
      assertThat(shop.rows("--as-of", "1", "SELECT age, CURRENT_DATE FROM ages"))
          .containsExactly("2,2021-03-03");

      TestRefinery.Running running = shop.follow().awaitFollowing();
      NOW.set(Instant.parse("2021-03-06T00:00:00Z"));
      running.await(() -> shop.rows(AGES).equals(List.of("5,5,2021-03-06")));
      running.stop().succeeded();
      assertThat(shop.rows(COMMITS)).containsExactly("3,2021-03-06");
    }
  }
}
