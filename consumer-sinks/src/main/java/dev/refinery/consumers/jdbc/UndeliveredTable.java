package dev.refinery.consumers.jdbc;

import dev.refinery.consumers.destination.Undelivered;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** The table in which a database lists the rows that it cannot hold. The first one creates it. */
final class UndeliveredTable {
  static final String TABLE = "_refinery_undelivered";

  private final Dialect dialect;
  private final JdbcSession session;
  private final String name;
  private boolean exists;

  UndeliveredTable(Dialect dialect, JdbcSession session) throws SQLException {
    this.dialect = dialect;
    this.session = session;
    name = dialect.qualify(session, TABLE);
    exists = dialect.exists(session, TABLE);
  }

  Undelivered read(String table) throws SQLException {
    Map<String, String> reasons = new HashMap<>();
    if (exists) {
      session.forEach(
          "SELECT row_key, reason FROM " + name + " WHERE table_name = ?",
          row -> reasons.put(row.getString(1), row.getString(2)),
          dialect.fold(table));
    }
    return new Undelivered(reasons);
  }

  void save(String table, Undelivered list) throws SQLException {
    String folded = dialect.fold(table);
    list.saveTo(
        (key, reason) -> {
          create();
          session.execute(
              "DELETE FROM " + name + " WHERE table_name = ? AND row_key = ?", folded, key);
          if (reason != null) {
            session.execute("INSERT INTO " + name + " VALUES (?, ?, ?)", folded, key, reason);
          }
        });
  }

  private void create() throws SQLException {
    if (!exists) {
      dialect.lockSchema(session);
      session.execute(
          """
          CREATE TABLE IF NOT EXISTS %s (
            table_name text NOT NULL,
            row_key text NOT NULL,
            reason text NOT NULL,
            PRIMARY KEY (table_name, row_key))
          """
              .formatted(name));
      exists = true;
    }
  }
}
