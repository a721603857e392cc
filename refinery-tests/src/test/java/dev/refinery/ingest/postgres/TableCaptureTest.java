package dev.refinery.ingest.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.refinery.model.Advice;
import dev.refinery.model.RefineryException;
import dev.refinery.schemas.record.Document;
import dev.refinery.servers.PostgresServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("servers")
@Timeout(90)
class TableCaptureTest extends CaptureRig {
  private static final String LARGE =
      "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 400) i)";

  @BeforeAll
  static void startServer() throws IOException {
    server = new PostgresServer();
  }

  @Test
  void goesOnWhereItStoppedAndStartsOverWithoutItsSlot() throws Exception {
    assertThat(List.of(capture(), capture())).containsExactly(3L, 0L);
    execute("UPDATE items SET id = 3 WHERE id = 1", "INSERT INTO items VALUES (4, NULL)");
    assertThat(capture()).isEqualTo(3);
    assertThat(values("note")).containsExactly("2 null", "3 \"a\"", "4 null");

    String drop = "SELECT pg_drop_replication_slot('refinery_" + name + "_items')";
    execute(drop, "DELETE FROM items WHERE id = 2");
    capture();
    assertThat(values("note")).containsExactly("3 \"a\"", "4 null");
    execute(
        drop,
        "DELETE FROM items WHERE id = 3",
        "SELECT pg_create_logical_replication_slot('refinery_" + name + "_items', 'pgoutput')");
    capture();
    assertThat(values("note")).containsExactly("4 null");
    execute("DROP PUBLICATION refinery_" + name + "_items", "INSERT INTO items VALUES (5, 'e')");
    capture();
    assertThat(values("note")).containsExactly("4 null", "5 \"e\"");
    assertThat(news).hasSize(4).filteredOn(line -> line.contains("slot")).hasSize(2);
  }

  @Test
  void startsOverInAReplacedTopicAndNamesTheSlotThatItLeaves() throws Exception {
    capture();
    try (Admin admin = Admin.create(new HashMap<String, Object>(kafka))) {
      String topic = name + ".raw.items";
      admin.deleteTopics(List.of(topic)).all().get();
      while (admin.listTopics().names().get().contains(topic)) {
        Thread.sleep(20);
      }
    }
    define("items");
    capture();
    assertThat(values("note")).containsExactly("1 \"a\"", "2 null");

    define(server.url("postgres"), "table: items, slot: refinery_other}");
    assertThat(List.of(capture(), capture())).containsExactly(3L, 0L);
    assertThat(advice()).hasSize(2).allMatch(line -> line.contains("refinery_" + name + "_items"));
    String statement = advice().get(0);
    execute(statement.substring(statement.indexOf("SELECT")));
    advice.clear();
    assertThat(capture()).isZero();
    assertThat(advice()).isEmpty();

    name += "renamed";
    define("items");
    capture();
    assertThat(advice())
        .singleElement()
        .asString()
        .contains("'refinery_other'")
        .doesNotContain(PostgresServer.PASSWORD);
  }

  private List<String> advice() {
    return advice.stream().map(Advice::toString).toList();
  }

  @Test
  void leavesNothingOfAnUnfinishedSnapshot() throws Exception {
    execute("INSERT INTO items SELECT generate_series(3, 20000)");
    try (TableCapture capture = open()) {
      while (capture.recordsRead() < 10) {
        capture.poll();
      }
      assertThat(capture.isCaughtUp()).isFalse();
    }
    assertThat(values("note")).isEmpty();
    execute("DELETE FROM items WHERE id <> 2");
    capture();
    assertThat(values("note")).containsExactly("2 null");
  }

  @Test
  void takesASnapshotOnlyForDdlThatChangesRows() throws Exception {
    try (TableCapture capture = open()) {
      await(capture, "note", "1 \"a\"", "2 null");
      execute("VACUUM FULL items", "UPDATE items SET note = 'b' WHERE id = 2");
      await(capture, "note", "1 \"a\"", "2 \"b\"");
      execute("ALTER TABLE items ADD size int", "UPDATE items SET size = 5 WHERE id = 1");
      await(capture, "size", "1 5", "2 ");
      assertThat(news).hasSize(1);
      execute("ALTER TABLE items ADD stock int DEFAULT 7");
      await(capture, "stock", "1 7", "2 7");
    }
    execute("ALTER TABLE items ALTER stock TYPE int USING stock + id");
    capture();
    assertThat(values("stock")).containsExactly("1 8", "2 9");
    execute(
        "CREATE TYPE mood AS ENUM ('glad'); ALTER TABLE items ADD moods mood[]",
        "UPDATE items SET moods = '{glad}'");
    capture();
    execute("ALTER TYPE mood ADD VALUE 'sad'");
    assertThat(capture()).isZero();
    execute("ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'");
    capture();
    assertThat(values("moods")).containsExactly("1 [\"happy\"]", "2 [\"happy\"]");
    execute("ALTER TABLE items DROP CONSTRAINT items_pkey, ADD PRIMARY KEY (stock, id)");
    try (TableCapture capture = open()) {
      assertThat(capture.key()).containsExactly("stock", "id");
    }
  }

  @Test
  void spellsAValueAlikeInSnapshotAndLogAndKeepsWhatItsTypeCannotHold() throws Exception {
    List<String[]> cases =
        """
        numeric(5,2) | -1.5 | "/2o="
        numeric(5,2) | NaN | "NaN"
        numeric | 1.50 | {"scale":2,"value":"AJY="}
        numeric(50,1) | 1.5 | "1.5"
        money | 2.55 | "AP8="
        price | 2.55 | "AP8="
        real | -Infinity | "-Infinity"
        date | 1582-10-10 | -141432
        date | infinity | "infinity"
        timestamp | 1970-01-01 00:00:01.000002 | 1000002
        timestamp | -infinity | "-infinity"
        timestamptz | 1900-01-01 02:00+02 | "1900-01-01T00:00:00Z"
        time(3) | 00:00:01.5 | 1500
        time | 24:00 | "24:00:00"
        timetz | 01:02:03+05:45 | "01:02:03+05:45"
        interval | 1 mon -00:00:00.25 | "P0Y1M0DT0H0M-0.25S"
        point | (1,2) | "(1.0,2.0)"
        char(3) | a | "a  "
        inet | 10.0.0.1 | "10.0.0.1"
        varbit | 0010 | "0010"
        xml | <a/> | "<a/>"
        pair | (,) | "(,)"
        mood | glad | "glad"
        bool[] | {t,NULL,f} | [true,null,false]
        text[] | {"a,b","NULL",""} | ["a,b","NULL",""]
        bytea[] | {"\\\\x01"} | ["AQ=="]
        timestamp[] | {"1970-01-01 00:00:01"} | [1000000]
        int[] | {{1,2},{3,4}} | "{{1,2},{3,4}}"
        int[] | [0:0]={1} | "[0:0]={1}"
        """
            .lines()
            .map(line -> line.split(" \\| "))
            .toList();
    execute(
        "CREATE DOMAIN price AS numeric(5,2); CREATE TYPE pair AS (a int, b int)",
        "CREATE TYPE mood AS ENUM ('glad'); DELETE FROM items WHERE id = 2",
        "ALTER TABLE items ADD twice int GENERATED ALWAYS AS (2 * id) STORED");
    for (int i = 0; i < cases.size(); i++) {
      execute(
          "ALTER TABLE items ADD c%d %s DEFAULT '%s'"
              .formatted(i, cases.get(i)[0], cases.get(i)[1]));
    }
    capture();
    execute("INSERT INTO items (id) VALUES (2)");
    capture();
    Map<Integer, JsonNode> rows = rows();
    assertThat(rows).containsOnlyKeys(1, 2);
    for (JsonNode row : rows.values()) {
      assertThat(IntStream.range(0, cases.size()).mapToObj(i -> row.get("c" + i).toString()))
          .containsExactlyElementsOf(cases.stream().map(each -> each[2]).toList());
    }
    assertThat(news).hasSize(1);
    assertThat(advice).singleElement().asString().contains("generated column twice");
  }

  @Test
  void fetchesALargeValueThatNoPlaceholderCanStandFor() throws Exception {
    execute(
        "ALTER TABLE items ADD sizes float8[]; ALTER TABLE items ALTER sizes SET STORAGE EXTERNAL",
        "UPDATE items SET sizes = array_fill(1, '{2000}'), note = " + LARGE);
    capture();
    execute("UPDATE items SET id = 3 WHERE id = 1", "UPDATE items SET id = id WHERE id = 2");
    execute("UPDATE items SET id = 4 WHERE id = 3");
    capture();
    Map<Integer, JsonNode> rows = rows();
    assertThat(rows).containsOnlyKeys(2, 4);
    assertThat(rows.get(4).get("note").asText()).hasSize(400 * 32);
    assertThat(rows.get(2).get("note").asText()).isEqualTo("__debezium_unavailable_value");
    assertThat(rows.values()).allSatisfy(row -> assertThat(row.get("sizes")).hasSize(2000));

    execute("INSERT INTO items VALUES (5, repeat('x', 12000000))");
    assertThat(capture()).isOne();
    assertThat(Iterables.getLast(records()).value().length).isEqualTo(Document.MAX_BYTES + 1);
  }

  @Test
  void keepsATablesNameAsText() throws Exception {
    String odd = "\"a.b\".\"It's (.*), \\E; -- ?\"";
    String batch = odd.toLowerCase(Locale.ROOT);
    execute(
        "CREATE SCHEMA \"a.b\"",
        "CREATE TABLE " + odd + " (id int PRIMARY KEY, \"a \"\"b\"\"?\" text)",
        "CREATE TABLE " + batch + " (id int PRIMARY KEY)",
        "INSERT INTO " + odd + " VALUES (1, 'x'); INSERT INTO " + batch + " VALUES (8)");
    define(odd);
    capture();
    execute("INSERT INTO " + odd + " VALUES (2, 'y'); INSERT INTO " + batch + " VALUES (9)");
    capture();
    assertThat(values("a \"b\"?")).containsExactly("1 \"x\"", "2 \"y\"");
  }

  @Test
  void refusesWhatItCannotCaptureExactly() throws Exception {
    execute(
        "CREATE TABLE loose (id int); CREATE VIEW seen AS TABLE items",
        "CREATE TABLE late (id int PRIMARY KEY DEFERRABLE)",
        "CREATE TABLE mute (id int PRIMARY KEY); ALTER TABLE mute REPLICA IDENTITY NOTHING");
    Map<String, String> reasons =
        Map.of(
            "nowhere", "no such table",
            "loose", "no primary key",
            "late", "deferrable",
            "seen", "a view",
            "mute", "REPLICA IDENTITY DEFAULT");
    for (String table : reasons.keySet()) {
      define(table);
      assertRefused(reasons.get(table));
    }
    // A publication would have made these fail.
    execute("UPDATE loose SET id = 1; UPDATE mute SET id = 1");

    define(server.url("postgres"), "table: items}, key: [note]");
    assertRefused("is not its table's primary key, [id]");
    define(server.url("postgres") + "%", "table: items}");
    assertRefused("is not of the form");
    define(server.url("postgres") + "-not", "table: items}");
    assertRefused("password authentication failed");

    execute("CREATE USER reader PASSWORD 'word'; GRANT USAGE ON SCHEMA public TO reader");
    define(server.address("postgres"), "table: items, user: reader, password: word}");
    assertRefused("GRANT SELECT");
    execute("GRANT SELECT ON items TO reader; ALTER TABLE items ENABLE ROW LEVEL SECURITY");
    assertRefused("BYPASSRLS");
    execute("ALTER TABLE items DISABLE ROW LEVEL SECURITY");
    String publish =
        "CREATE PUBLICATION refinery_" + name + "_items FOR TABLE \"public\".\"items\"";
    assertRefused(publish);
    execute(publish);
    assertRefused("needs REPLICATION");
    execute("ALTER USER reader REPLICATION");
    assertThat(List.of(capture(), capture())).containsExactly(3L, 0L);
  }

  @Test
  void saysWhetherWaitingMayHelp() throws Exception {
    server.stop();
    server.start("replica");
    assertRefused("wal_level is replica");
    server.stop();
    assertAway(this::capture);
    assertThat(storedKey).isEmpty();
    server.start("logical");
    try (TableCapture capture = open()) {
      await(capture, "note", "1 \"a\"", "2 null");
      server.stop();
      assertAway(() -> await(capture, "note", "never"));
      assertAway(this::capture);
      assertThat(storedKey).containsExactly("id");
    } finally {
      server.start("logical");
    }
    execute("DELETE FROM items WHERE id = 2");
    assertThat(capture()).isOne();
  }

  private static void assertAway(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(RefineryException.class, e -> assertThat(e.mayPass()).isTrue());
  }
}
