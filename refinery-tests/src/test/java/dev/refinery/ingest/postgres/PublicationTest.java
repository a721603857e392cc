package dev.refinery.ingest.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.servers.PostgresServer;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** On PostgreSQL 18. A statement that the publication forbids fails its test. */
@Tag("servers")
@Timeout(90)
class PublicationTest extends CaptureRig {
  @BeforeAll
  static void startServer() throws IOException {
    server = PostgresServer.version18();
  }

  @Test
  void neverLeavesAPublicationThatFailsTheApplication() throws Exception {
    String publication = "refinery_" + name + "_items";
    String write =
        "UPDATE items SET note = note || '+' WHERE id = 1; DELETE FROM items WHERE id = 9";
    capture();
    execute(
        "ALTER TABLE items REPLICA IDENTITY FULL",
        "ALTER TABLE items ADD twice int GENERATED ALWAYS AS (2 * id) STORED",
        write);
    capture();
    execute(write, "DELETE FROM items WHERE id = 2");
    assertThat(capture()).isEqualTo(2);
    assertThat(values("note")).containsExactly("1 \"a++\"");

    execute("ALTER PUBLICATION " + publication + " SET (publish_generated_columns = none)");
    assertThatThrownBy(() -> execute(write)).hasMessageContaining("unpublished generated");
    execute(
        "CREATE USER reader REPLICATION PASSWORD 'word'; GRANT USAGE ON SCHEMA public TO reader");
    define(server.address("postgres"), "table: items, user: reader, password: word}");
    assertRefused("run at once: ALTER PUBLICATION " + publication);
    define("items");
    capture();
    execute(write);

    // A virtual column comes while the capture follows.
    try (TableCapture capture = open()) {
      await(capture, "note", "1 \"a+++\"");
      execute("ALTER TABLE items ADD thrice int GENERATED ALWAYS AS (3 * id) VIRTUAL");
      assertThatThrownBy(() -> await(capture, "note", "never"))
          .hasMessageContaining("virtual generated");
    }
    execute(write);
    assertRefused("REPLICA IDENTITY DEFAULT");
    execute(write, "ALTER TABLE items REPLICA IDENTITY DEFAULT");
    capture();
    execute(write);
    assertThat(capture()).isOne();
    assertThat(values("note")).containsExactly("1 \"a++++++\"");

    execute(
        "ALTER TABLE items ALTER twice SET NOT NULL; CREATE UNIQUE INDEX doubled ON items"
            + " (twice)",
        "ALTER TABLE items REPLICA IDENTITY USING INDEX doubled",
        "ALTER PUBLICATION " + publication + " SET (publish_generated_columns = none)");
    assertRefused("leaves the primary key out");
    execute(write, "DROP INDEX doubled");
    assertRefused("leaves the primary key out");
    execute(
        write,
        "ALTER TABLE items REPLICA IDENTITY DEFAULT, DROP CONSTRAINT items_pkey, ADD PRIMARY KEY"
            + " (twice)");
    assertRefused("primary key has a generated column");
    execute(write);
  }

  @Test
  void mendsAPublicationWithoutANewSnapshot() throws Exception {
    execute(
        "ALTER TABLE items ADD twice int GENERATED ALWAYS AS (2 * id) STORED",
        "CREATE PUBLICATION refinery_" + name + "_items FOR TABLE items",
        "CREATE USER guest REPLICATION PASSWORD 'word'",
        "GRANT USAGE ON SCHEMA public TO guest; GRANT SELECT ON items TO guest");
    define(server.address("postgres"), "table: items, user: guest, password: word}");
    assertThat(capture()).isEqualTo(3);
    assertThat(advice).filteredOn(it -> it.message().contains("ALTER PUBLICATION")).hasSize(1);

    execute("UPDATE items SET note = 'b' WHERE id = 1");
    define("items");
    assertThat(capture()).isOne();
    execute("ALTER TABLE items REPLICA IDENTITY FULL", "DELETE FROM items WHERE id = 2");
    assertThat(capture()).isOne();
    assertThat(values("note")).containsExactly("1 \"b\"");
  }
}
