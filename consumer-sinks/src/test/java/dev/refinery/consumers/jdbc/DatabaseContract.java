package dev.refinery.consumers.jdbc;

import static dev.refinery.consumers.Shop.decimal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.consumers.Shop;
import dev.refinery.lake.Commit;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for every kind of database. */
abstract class DatabaseContract {
  Shop shop;

  abstract DestinationSpec.Jdbc database();

  abstract Connection connect() throws SQLException;

  @BeforeEach
  void open(@TempDir Path temporary) throws IOException {
    shop = new Shop(temporary);
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void followsRandomChangesWithNullsInTheKey() throws SQLException {
    Shop.Rows sales = shop.table("sales", "a INT, b STRING, n INT", "a", "b");
    Map<List<Object>, Integer> expected = new HashMap<>();
    Random random = new Random(7);
    for (int round = 0; round < 8; round++) {
      for (int change = 0; change < 15; change++) {
        Integer a = random.nextInt(4) == 0 ? null : random.nextInt(3);
        String b = Arrays.asList(null, "", "x'; --").get(random.nextInt(3));
        Integer old = expected.remove(Arrays.<Object>asList(a, b));
        if (old != null) {
          sales.remove(a, b, old);
        }
        if (random.nextInt(4) > 0) {
          expected.put(Arrays.<Object>asList(a, b), round);
          sales.add(a, b, round);
        }
      }
      Commit commit = shop.commit();
      if (round % 3 != 2) {
        shop.delivery(database()).run(shop.lake, commit);
        List<String> rows = new ArrayList<>();
        expected.forEach((key, n) -> rows.add(key.get(0) + "|" + key.get(1) + "|" + n));
        assertThat(query("SELECT * FROM sales")).containsExactlyInAnyOrderElementsOf(rows);
      }
      assertThat(differences(commit)).isEmpty();
    }
  }

  @Test
  void touchesOnlyChangedRowsUntilTheSnapshotExpiresAndThenKeepsTheTable() throws SQLException {
    Shop.Rows sales = sales().add(1, "a").add(2, "b");
    shop.deliver(database());
    execute(
        "UPDATE sales SET item = 'by hand' WHERE id = 1",
        "CREATE VIEW items AS SELECT item FROM sales");
    execute("CREATE INDEX mine ON sales (item)");
    sales.remove(2, "b").add(2, "c");
    shop.deliver(database());
    assertThat(query("SELECT * FROM items")).containsExactlyInAnyOrder("by hand", "c");

    sales.add(3, "d");
    Commit commit = shop.commit();
    sales.expireHistory();
    assertThat(differences(commit)).singleElement().asString().contains("sales reflects snapshot");
    shop.delivery(database()).run(shop.lake, commit);
    assertThat(query("SELECT * FROM items")).containsExactlyInAnyOrder("a", "c", "d");
    execute("DROP INDEX mine");
  }

  @Test
  void listsAKeyThatItWouldTakeForAnother() throws SQLException {
    Shop.Rows sales =
        shop.table("sales", "id DOUBLE, item STRING", "id").add(0.0, "a").add(-0.0, "b");
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(query("SELECT row_key FROM _refinery_undelivered")).containsExactly("{\"id\":-0.0}");
    sales.remove(-0.0, "b");
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(query("SELECT item FROM sales")).containsExactly("a");
    assertThat(query("SELECT row_key FROM _refinery_undelivered")).isEmpty();
  }

  @Test
  void getsPastARefusedRowOnceALaterCommitCorrectsIt() throws SQLException {
    Shop.Rows sales = sales().add(1, "a");
    shop.deliver(database());
    execute("CREATE UNIQUE INDEX mine ON sales (item)");
    sales.add(2, "a");
    assertThatThrownBy(() -> shop.deliver(database()))
        .hasMessageContaining("Cannot deliver")
        .extracting(RefineryException::withoutRows)
        .asString()
        .matches(
            "Cannot deliver commit 2 to mart .jdbc.: table sales: \\w+Exception(, SQLSTATE"
                + " 23505)?\\.");
    sales.remove(2, "a").add(2, "b");
    shop.deliver(database());
    assertThat(query("SELECT item FROM sales")).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void reloadsAfterADropOrANewKeyOrNewColumns() throws SQLException {
    Shop.Rows sales = sales().add(1, "a");
    shop.deliver(database());
    execute("DROP TABLE sales");
    shop.deliver(database());
    assertThat(query("SELECT * FROM sales")).containsExactly("1|a");

    sales.key = List.of("item");
    shop.deliver(database());
    sales.add(1, "b");
    shop.deliver(database());
    assertThat(query("SELECT * FROM sales")).containsExactlyInAnyOrder("1|a", "1|b");

    shop.table("sales", "`order` STRING, `a \"b\"?` INT", "order").add("x", 5);
    shop.deliver(database());
    assertThat(query("SELECT \"order\", \"a \"\"b\"\"?\" FROM sales")).containsExactly("x|5");
  }

  @Test
  void goesBackOnlyForAnotherEpoch() throws SQLException {
    Shop.Rows sales = sales().add(1, "a");
    Commit first = shop.commit();
    shop.epoch = "second";
    Commit otherEpoch = shop.commit();
    shop.epoch = "first";
    sales.add(2, "b");
    shop.deliver(database());
    shop.delivery(database()).run(shop.lake, first);
    assertThat(query("SELECT id FROM sales")).containsExactlyInAnyOrder("1", "2");
    shop.delivery(database()).run(shop.lake, otherEpoch);
    assertThat(query("SELECT id FROM sales")).containsExactly("1");
  }

  @Test
  void deliversAllTablesOrNoneAndSparesATableThatIsNotItsOwn() throws SQLException {
    Shop.Rows sales = sales().add(1, "a");
    shop.deliver(database());
    execute("CREATE TABLE notes (id integer)", "INSERT INTO notes VALUES (9)");
    sales.add(2, "b");
    shop.table("notes", "id INT", "id").add(1);
    assertThatThrownBy(() -> shop.deliver(database()))
        .hasMessageContaining(
            "mart (jdbc): the database has a table \"notes\" that was not created");
    assertThat(query("SELECT id FROM sales")).containsExactly("1");
    assertThat(query("SELECT id FROM notes")).containsExactly("9");
  }

  @Test
  void sparesATableOfAnotherProjectOrOneMadeInPlaceOfItsOwn() throws SQLException {
    sales().add(1, "a");
    Commit commit = shop.deliver(database());
    assertThatThrownBy(() -> shop.delivery("other", "mart", database()).run(shop.lake, commit))
        .hasMessageContaining("belongs to consumer \"mart\" of project \"shop\"");
    execute("DROP TABLE sales", "CREATE TABLE sales (id integer, item text)");
    assertThatThrownBy(() -> shop.deliver(database()))
        .hasMessageContaining("not created by Refinery");
  }

  @Test
  void dropsATableOnlyForItsOwner() throws SQLException {
    sales().add(1, "a");
    shop.deliver(database());

    assertThat(shop.delivery("other", "mart", database()).drop(shop.lake)).isEmpty();
    assertThat(query("SELECT id FROM sales")).containsExactly("1");
    assertThat(shop.delivery(database()).drop(shop.lake)).hasSize(1);
    assertThatThrownBy(() -> query("SELECT id FROM sales")).isInstanceOf(SQLException.class);
    assertThat(query("SELECT table_name FROM _refinery_tables")).isEmpty();
  }

  @Test
  void leavesATableThatTheProjectNoLongerHas() throws SQLException {
    sales().add(1, "a");
    shop.deliver(database());
    shop.forget("sales");
    shop.table("notes", "id INT", "id");
    shop.deliver(database());
    assertThat(query("SELECT * FROM sales")).containsExactly("1|a");
    assertThat(query("SELECT * FROM notes")).isEmpty();
  }

  @Test
  void takesConcurrentDeliveriesInTurn() throws SQLException {
    Shop.Rows sales = sales();
    List<Commit> commits = new ArrayList<>();
    for (int id = 0; id < 6000; id++) {
      sales.add(id, "a");
      if (id % 1500 == 1499) {
        commits.add(shop.commit());
      }
    }
    List<CompletableFuture<Void>> runs = new ArrayList<>();
    for (Commit commit : commits) {
      runs.add(
          CompletableFuture.runAsync(
              () -> shop.delivery(database()).run(shop.lake, commit),
              task -> new Thread(task).start()));
    }
    runs.forEach(CompletableFuture::join);
    assertThat(query("SELECT count(*), count(DISTINCT id) FROM sales"))
        .containsExactly("6000|6000");
  }

  @Test
  void showsAReaderOneCommitThroughoutItsTransaction() throws SQLException {
    Shop.Rows sales = sales().add(1, "a");
    shop.deliver(database());
    try (Connection reader = connect()) {
      reader.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      reader.setAutoCommit(false);
      assertThat(JdbcRows.of(reader, "SELECT id FROM sales")).containsExactly("1");
      sales.add(2, "b");
      shop.epoch = "second";
      shop.deliver(database());
      assertThat(JdbcRows.of(reader, "SELECT id FROM sales")).containsExactly("1");
    }
    assertThat(query("SELECT id FROM sales")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void namesTheKeyOfAChangedMissingOrSurplusRow() throws SQLException {
    sales().add(7, "a").add(8, null);
    Commit commit = shop.deliver(database());
    execute("UPDATE sales SET item = '' WHERE id = 8");
    assertThat(differences(commit)).containsExactly("mart (jdbc): sales differs at (id = 8)");
    execute("UPDATE sales SET item = NULL WHERE id = 8", "DELETE FROM sales WHERE id = 7");
    assertThat(differences(commit)).containsExactly("mart (jdbc): sales differs at (id = 7)");
    execute("INSERT INTO sales VALUES (7, 'a'), (9, 'z')");
    assertThat(differences(commit)).containsExactly("mart (jdbc): sales differs at (id = 9)");
    execute("ALTER TABLE sales DROP COLUMN item");
    assertThat(differences(commit)).containsExactly("mart (jdbc): sales lacks the column item");
    execute("DROP TABLE sales");
    assertThat(differences(commit))
        .containsExactly("mart (jdbc): sales is missing, though commit 1 has it");
  }

  @Test
  void storesEveryTypeAndFindsItAgainAsAKey() throws SQLException {
    String columns =
        "a BOOLEAN, b BIGINT, c FLOAT, d DOUBLE, e DECIMAL(38, 18), f DATE, g TIME(3), h"
            + " TIMESTAMP(6), i TIMESTAMP_LTZ(6), j BYTES, k ARRAY<INT>, l ROW<x STRING>, m"
            + " ARRAY<DOUBLE>";
    Shop.Rows all = shop.table("every", columns, "a b c d e f g h i j k l".split(" "));
    TimestampData time = TimestampData.fromInstant(Instant.parse("1986-01-01T00:05:00.000001Z"));
    Object[] row = {
      true,
      Long.MIN_VALUE,
      0.1f,
      Double.NaN,
      decimal("-12345678901234567890.123456789012345678", 38, 18),
      -1,
      1500,
      time,
      time,
      new byte[0],
      new GenericArrayData(new Integer[] {1, null}),
      GenericRowData.of(StringData.fromString("é\"")),
      new GenericArrayData(new double[] {1e300})
    };
    all.add(row).add(new Object[row.length]);
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(query("SELECT b, c, d, e, f, g, h, k, l, m FROM every WHERE a"))
        .containsExactly(
            "-9223372036854775808|0.1|NaN|-12345678901234567890.123456789012345678|1969-12-31"
                + "|00:00:01.5|1986-01-01 00:05:00.000001|[1,null]|{\"x\":\"é\\\"\"}|[1.0E300]");
    all.remove(row);
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(query("SELECT count(*) FROM every")).containsExactly("1");
  }

  Shop.Rows sales() {
    return shop.table("sales", "id INT, item STRING", "id");
  }

  List<String> differences(Commit commit) {
    return shop.delivery(database()).differences(shop.lake, commit);
  }

  void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  List<String> query(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return JdbcRows.of(connection, sql);
    }
  }
}
