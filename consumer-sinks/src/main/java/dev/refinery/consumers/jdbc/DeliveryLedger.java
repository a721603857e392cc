package dev.refinery.consumers.jdbc;

import dev.refinery.consumers.destination.Owner;
import dev.refinery.lake.Commit;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The table in which a database records what each delivered table reflects. */
final class DeliveryLedger {
  static final String TABLE = "_refinery_tables";

  private static final String COLUMNS =
      "table_name, project, consumer, snapshot_id, column_signature, key_signature, epoch,"
          + " commit_id";

  private final Dialect dialect;
  private final JdbcSession session;
  private final String name;
  private final Map<String, Entry> entries = new HashMap<>();

  record Entry(Owner owner, long snapshot, String columns, String key, String epoch, long commit) {}

  /** Reads the ledger, which is empty where nothing has been delivered. */
  DeliveryLedger(Dialect dialect, JdbcSession session) throws SQLException {
    this.dialect = dialect;
    this.session = session;
    name = dialect.qualify(session, TABLE);
    if (dialect.exists(session, TABLE)) {
      session.forEach(
          "SELECT " + COLUMNS + " FROM " + name,
          row ->
              entries.put(
                  row.getString(1),
                  new Entry(
                      new Owner(row.getString(2), row.getString(3)),
                      row.getLong(4),
                      row.getString(5),
                      row.getString(6),
                      row.getString(7),
                      row.getLong(8))));
    }
  }

  static void create(Dialect dialect, JdbcSession session) throws SQLException {
    session.execute(
        """
        CREATE TABLE IF NOT EXISTS %s (
          table_name text NOT NULL PRIMARY KEY,
          project text NOT NULL,
          consumer text NOT NULL,
          snapshot_id bigint NOT NULL,
          column_signature text NOT NULL,
          key_signature text NOT NULL,
          epoch text NOT NULL,
          commit_id bigint NOT NULL)
        """
            .formatted(dialect.qualify(session, TABLE)));
  }

  Optional<Entry> find(String table) {
    return Optional.ofNullable(entries.get(dialect.fold(table)));
  }

  boolean isPast(Owner owner, Commit commit) {
    return entries.values().stream()
        .filter(entry -> entry.owner().equals(owner) && entry.epoch().equals(commit.epoch()))
        .anyMatch(entry -> entry.commit() > commit.id());
  }

  void remove(String table) throws SQLException {
    entries.remove(dialect.fold(table));
    session.execute("DELETE FROM " + name + " WHERE table_name = ?", dialect.fold(table));
  }

  void put(String table, Entry entry) throws SQLException {
    String folded = dialect.fold(table);
    if (entry.equals(entries.put(folded, entry))) {
      return;
    }
    session.execute("DELETE FROM " + name + " WHERE table_name = ?", folded);
    session.execute(
        "INSERT INTO " + name + " (" + COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        folded,
        entry.owner().project(),
        entry.owner().consumer(),
        entry.snapshot(),
        entry.columns(),
        entry.key(),
        entry.epoch(),
        entry.commit());
  }
}
