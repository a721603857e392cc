package dev.refinery.consumers.jdbc;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends statements whose order does not matter in batches of bounded size. */
final class Batches implements AutoCloseable {
  private static final int ROWS_MAX = 2000;
  private static final long BYTES_MAX = 8L << 20;

  private final Session session;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private int rows;
  private long bytes;

  Batches(Session session) {
    this.session = session;
  }

  void add(String sql, List<? extends @Nullable Object> parameters) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = session.connection().prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.size(); i++) {
      Object value = parameters.get(i);
      statement.setObject(i + 1, value);
      if (value instanceof String text) {
        bytes += text.length();
      } else if (value instanceof byte[] binary) {
        bytes += binary.length;
      }
    }
    statement.addBatch();
    if (++rows >= ROWS_MAX || bytes >= BYTES_MAX) {
      flush();
    }
  }

  void flush() throws SQLException {
    for (PreparedStatement statement : statements.values()) {
      statement.executeBatch();
    }
    rows = 0;
    bytes = 0;
  }

  @Override
  public void close() throws SQLException {
    for (PreparedStatement statement : statements.values()) {
      statement.close();
    }
  }
}
