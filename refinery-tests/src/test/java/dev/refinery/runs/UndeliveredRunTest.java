package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.consumers.jdbc.JdbcRows;
import dev.refinery.servers.PostgresServer;
import dev.refinery.testing.TestRefinery;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands say of the records and rows that do not reach a PostgreSQL mart. */
@Tag("servers")
class UndeliveredRunTest {
  private static final String PROJECT =
      """
      name: shop
      commit_every: 500ms
      sources:
        items:
          files: {path: items/*.jsonl, bad_records: reject}
          key: [id]
          columns: {id: bigint, note: string}
      consumers:
        mart:
          to: [{type: jdbc, url: "${MART_URL}"}]
          tables:
            notes: {key: [id], sql: "SELECT id, note AS %s FROM items"}
      """;

  @Test
  void theyAreCountedAndNamedAndTheRestIsDelivered(@TempDir Path folder) throws Exception {
    try (PostgresServer server = new PostgresServer();
        Connection mart = server.connect("postgres");
        TestRefinery shop = new TestRefinery(folder, Map.of("MART_URL", server.url("postgres")))) {
      shop.write(
          "items/1.jsonl", "{\"id\": 1, \"note\": \"a\"}\n{\"id\": 2, \"note\": \"b\"}\nbroken\n");
      shop.write("refinery.yaml", PROJECT.formatted("xmin"));
      TestRefinery.Result check = shop.call("check");
      assertThat(check.status()).isEqualTo(2);
      assertThat(check.out() + check.err())
          .contains("refinery.yaml:12", "PostgreSQL has a column \"xmin\"");

      shop.write("refinery.yaml", PROJECT.formatted("remark"));
      TestRefinery.Running run = shop.follow().awaitFollowing();
      shop.write("items/2.jsonl", "broken\n{\"id\": 1, \"note\": \"\\u0000\"}\nbroken\n");
      String report =
          "mart (jdbc): notes lacks 1 row that it cannot hold, listed in _refinery_undelivered:"
              + " {\"id\":1} (remark has a NUL).";
      run.await(() -> run.output().contains("warning: [undelivered_rows] " + report));
      assertThat(run.stop().succeeded().err())
          .contains("3 new records, of which 2 were rejected; see shop_audit.rejects");
      assertThat(JdbcRows.of(mart, "SELECT remark FROM notes")).containsExactly("b");
      assertThat(shop.call("verify").succeeded().out()).contains(report);
    }
  }
}
