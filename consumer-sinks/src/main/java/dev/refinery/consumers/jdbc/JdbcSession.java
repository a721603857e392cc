package dev.refinery.consumers.jdbc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;

/** One connection and its transaction, which closing rolls back. */
final class JdbcSession implements AutoCloseable {
  private static final int FETCH_ROWS = 1000;

  private final Connection connection;

  interface Step {
    void run(JdbcSession session) throws SQLException;
  }

  interface RowHandler {
    void accept(ResultSet row) throws SQLException;
  }

  private JdbcSession(Connection connection) {
    this.connection = connection;
  }

  static JdbcSession open(String driver, String url, Properties properties, Step begin)
      throws SQLException {
    try {
      // DriverManager does not look into a Flink job's class loader by itself.
      Class.forName(driver);
    } catch (ClassNotFoundException e) {
      throw new SQLException("the driver " + driver + " is not on the class path", e);
    }
    JdbcSession session = new JdbcSession(DriverManager.getConnection(url, properties));
    try {
      begin.run(session);
      return session;
    } catch (SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  Connection connection() {
    return connection;
  }

  void execute(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      statement.execute();
    }
  }

  /** Streams a query's rows. */
  void forEach(String sql, RowHandler handler, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters)) {
      statement.setFetchSize(FETCH_ROWS);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          handler.accept(rows);
        }
      }
    }
  }

  /** The first column of the first row, unless there is no row or it is null. */
  Optional<String> first(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, parameters);
        ResultSet rows = statement.executeQuery()) {
      return rows.next() ? Optional.ofNullable(rows.getString(1)) : Optional.empty();
    }
  }

  /** SQLite's transactions are begun in SQL, behind the driver's back. */
  void commit() throws SQLException {
    if (connection.getAutoCommit()) {
      execute("COMMIT");
    } else {
      connection.commit();
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }
}
