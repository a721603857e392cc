package dev.refinery.consumers.jdbc;

import static dev.refinery.consumers.Shop.decimal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.consumers.Shop;
import dev.refinery.lake.Commit;
import dev.refinery.model.DestinationSpec;
import dev.refinery.servers.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("servers")
class PostgresTest extends DatabaseContract {
  private static PostgresServer server;

  private final String url = server.url("postgres");
  private final String schema = "A \"test\" " + UUID.randomUUID();

  @BeforeAll
  static void startServer() throws IOException {
    server = new PostgresServer();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @Override
  DestinationSpec.Jdbc database() {
    return new DestinationSpec.Jdbc(url, null, null, schema);
  }

  @Override
  Connection connect() throws SQLException {
    Connection connection = DriverManager.getConnection(url);
    connection.setSchema(schema);
    return connection;
  }

  @AfterEach
  void dropSchema() throws SQLException {
    execute("DROP SCHEMA IF EXISTS " + JdbcSession.quote(schema) + " CASCADE");
  }

  @Test
  void refusesANameThatPostgresWouldCutOrHasItself() {
    shop.table("sales", "c".repeat(64) + " INT, id INT", "id");
    assertThatThrownBy(() -> shop.deliver(database())).hasMessageContaining("would cut the name");
    shop.table("sales", "xmin INT, id INT", "id");
    assertThatThrownBy(() -> shop.deliver(database())).hasMessageContaining("Rename yours with AS");
  }

  @Test
  void listsTheRowsThatItCannotHoldAndDeliversTheRest() throws SQLException {
    byte[] noise = new byte[3000];
    new Random(1).nextBytes(noise);
    String tooLong = HexFormat.of().formatHex(noise);
    String compressible = "x".repeat(5000);
    GenericArrayData nul = new GenericArrayData(new Object[] {StringData.fromString("\0")});
    GenericArrayData escape = new GenericArrayData(new Object[] {StringData.fromString("\\u0000")});
    Shop.Rows sales =
        shop.table("sales", "id STRING, item STRING, tags ARRAY<STRING>, due DATE", "id")
            .add("a", "old", escape, null)
            .add("b\0", "x", null, null)
            .add(tooLong, "x", null, null)
            .add(compressible, "x", null, null)
            .add("c", "x", nul, null)
            .add("d", "x", null, (int) LocalDate.of(-5000, 1, 1).toEpochDay());
    Commit commit = shop.commit();
    assertThat(shop.delivery(database()).run(shop.lake, commit))
        .singleElement()
        .asString()
        .contains(
            "mart (jdbc): sales lacks 4 rows that it cannot hold, listed in _refinery_undelivered",
            "{\"id\":\"b\\u0000\"} (id has a NUL)",
            "{\"id\":\"c\"} (tags has a NUL)",
            "{\"id\":\"d\"} (date out of range",
            "exceeds btree");
    assertThat(query("SELECT left(id, 2) FROM sales")).containsExactlyInAnyOrder("a", "xx");
    assertThat(differences(commit)).isEmpty();

    sales.remove("a", "old", escape, null).add("a", "n\0w", null, null);
    sales.remove("b\0", "x", null, null).remove(tooLong, "x", null, null);
    sales.remove("c", "x", nul, null).add("c", "x", null, null);
    sales.add(null, "x", null, null).add(tooLong + "2", "x", null, null);
    commit = shop.deliver(database());
    assertThat(query("SELECT left(id, 2) FROM sales")).containsExactlyInAnyOrder("c", "xx", "null");
    assertThat(query("SELECT left(row_key, 9) FROM _refinery_undelivered"))
        .containsExactlyInAnyOrder(
            "{\"id\":\"a\"", "{\"id\":\"d\"", "{\"id\":\"" + tooLong.substring(0, 2));
    assertThat(differences(commit)).isEmpty();

    execute("INSERT INTO _refinery_undelivered VALUES ('sales', '{\"id\":\"z\"}', '')");
    assertThat(differences(commit))
        .singleElement()
        .asString()
        .contains("has no row {\"id\":\"z\"}");
    execute("DROP TABLE sales");
    shop.table("sales", "id STRING", "id").add("a");
    assertThat(shop.delivery(database()).run(shop.lake, shop.commit())).isEmpty();
    assertThat(query("SELECT * FROM _refinery_undelivered")).isEmpty();
  }

  @Test
  void holdsYearsBeforeOneAndAfter9999() throws SQLException {
    Shop.Rows sales =
        shop.table("sales", "due DATE, wall TIMESTAMP(6), sold TIMESTAMP_LTZ(6)", "due");
    for (int year : List.of(-43, 0, 10000)) {
      LocalDate day = LocalDate.of(year, 3, 15);
      TimestampData time = TimestampData.fromEpochMillis(day.toEpochDay() * 86_400_000 + 1500);
      sales.add((int) day.toEpochDay(), time, time);
    }
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(
            query(
                "SELECT due::text FROM sales WHERE wall = sold AT TIME ZONE 'UTC' AND wall::date ="
                    + " due"))
        .containsExactlyInAnyOrder("0044-03-15 BC", "0001-03-15 BC", "10000-03-15");
  }

  @Test
  void altersATableInPlaceAndKeepsWhatUsersBuiltOnIt() throws SQLException {
    shop.table("sales", "id INT, `a, \"b\"` DECIMAL(10, 2), n INT, item STRING", "id")
        .add(1, null, 2, "a");
    shop.deliver(database());
    execute("CREATE VIEW items AS SELECT item FROM sales", "GRANT SELECT ON sales TO PUBLIC");
    shop.table("sales", "id BIGINT, `day` DATE, n DECIMAL(5, 1), item STRING", "id")
        .add(1L, 0, decimal("2.5", 5, 1), "b");
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(
            query(
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid"
                    + " = 'sales'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"))
        .containsExactly("id|bigint", "n|numeric(5,1)", "item|text", "day|date");
    assertThat(query("SELECT * FROM items")).containsExactly("b");
    assertThat(query("SELECT has_table_privilege('public', 'sales', 'SELECT')"))
        .containsExactly("t");
    assertThat(primaryKey()).containsExactly("PRIMARY KEY (id)");
  }

  @Test
  void hasAPrimaryKeyUnlessAKeyHasANull() throws SQLException {
    Shop.Rows sales = shop.table("sales", "id INT, item STRING", "item", "id").add(1, "a");
    shop.deliver(database());
    assertThat(primaryKey()).containsExactly("PRIMARY KEY (item, id)");
    sales.add(2, "b").add(3, null).add(4, "d");
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(primaryKey()).isEmpty();
    assertThatThrownBy(() -> execute("INSERT INTO sales VALUES (1, 'a')"))
        .hasMessageContaining("duplicate key");
    sales.remove(3, null);
    shop.epoch = "second";
    shop.deliver(database());
    assertThat(primaryKey()).containsExactly("PRIMARY KEY (item, id)");
  }

  @Test
  void updatesARowUnderADeferrableForeignKeyAndRefusesOneThatWouldCascade() throws SQLException {
    Shop.Rows sales = sales().add(1, "a");
    shop.deliver(database());
    execute(
        "CREATE TABLE notes (sale integer REFERENCES sales DEFERRABLE)",
        "INSERT INTO notes VALUES (1)");
    sales.remove(1, "a").add(1, "b");
    shop.deliver(database());
    sales = shop.table("sales", "id INT, item STRING, n INT", "id").add(1, "c", 1);
    shop.deliver(database());
    execute(
        "ALTER TABLE notes ADD CONSTRAINT mine FOREIGN KEY (sale) REFERENCES sales ON DELETE"
            + " CASCADE");
    sales.remove(1, "c", 1).add(1, "d", 1);
    assertThatThrownBy(() -> shop.deliver(database())).hasMessageContaining("foreign key \"mine\"");
    assertThat(query("SELECT item FROM notes JOIN sales ON id = sale")).containsExactly("c");
  }

  private List<String> primaryKey() throws SQLException {
    return query(
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'p' AND conrelid ="
            + " 'sales'::regclass");
  }

  @Test
  void triesAndVerifiesWithoutCreatingTheSchema() throws SQLException {
    sales();
    assertThat(shop.delivery(database()).unreachable()).isEmpty();
    assertThat(differences(shop.commit()))
        .containsExactly("mart (jdbc): sales is missing, though commit 1 has it");
    assertThat(query("SELECT current_schema()")).containsExactly("null");
  }
}
