package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.servers.PostgresServer;
import dev.refinery.testing.TestRefinery;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class DroppedSlotRunTest {
  @Test
  void aSourcesSlotIsDroppedThroughAnotherSourcesConnection(@TempDir Path folder) throws Exception {
    try (PostgresServer server = new PostgresServer();
        Connection connection = server.connect("postgres");
        Statement database = connection.createStatement();
        TestRefinery refinery = new TestRefinery(folder)) {
      database.execute(
          "CREATE TABLE kept (id int PRIMARY KEY); CREATE TABLE gone (id int PRIMARY KEY);"
              + " INSERT INTO kept VALUES (1); INSERT INTO gone VALUES (1)");
      String source = "  %s: {postgres: {url: \"%s\", table: %1$s}}\n";
      String project = "name: shop\nsources:\n" + source.formatted("kept", server.url("postgres"));
      refinery.write("refinery.yaml", project + source.formatted("gone", server.url("postgres")));
      refinery.call("run").succeeded();
      refinery.write("refinery.yaml", project);
      refinery.call("run").succeeded();

      assertThat(refinery.call("drop", "gone").succeeded().err())
          .contains("the slot refinery_shop_gone", "the topic shop.captured.gone");
      ResultSet left =
          database.executeQuery(
              "SELECT (SELECT string_agg(slot_name, ',') FROM pg_replication_slots),"
                  + " (SELECT string_agg(pubname, ',') FROM pg_publication)");
      left.next();
      assertThat(left.getString(1)).isEqualTo("refinery_shop_kept").isEqualTo(left.getString(2));
    }
  }
}
