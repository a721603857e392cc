package dev.refinery.consumers.jdbc;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Sends statements whose order does not matter in batches of bounded size. */
final class Batches implements AutoCloseable {
  private static final int ROWS_MAX = 2000;
  private static final long BYTES_MAX = 8L << 20;

  /** What becomes of a row that the database cannot hold. */
  record Refusals(Dialect dialect, BiConsumer<List<@Nullable Object>, String> rows) {}

  private record Pending(
      String sql, List<? extends @Nullable Object> parameters, List<@Nullable Object> row) {}

  private final JdbcSession session;
  private final @Nullable Refusals refusals;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private final List<Pending> pending = new ArrayList<>();
  private long bytes;

  /** Without {@code refusals}, such a row fails the transaction. */
  Batches(JdbcSession session, @Nullable Refusals refusals) {
    this.session = session;
    this.refusals = refusals;
  }

  void add(String sql, List<? extends @Nullable Object> parameters, List<@Nullable Object> row)
      throws SQLException {
    pending.add(new Pending(sql, parameters, row));
    for (Object value : parameters) {
      if (value instanceof String text) {
        bytes += text.length();
      } else if (value instanceof byte[] binary) {
        bytes += binary.length;
      }
    }
    if (pending.size() >= ROWS_MAX || bytes >= BYTES_MAX) {
      flush();
    }
  }

  void flush() throws SQLException {
    if (refusals == null) {
      send(pending);
    } else {
      sift(pending, refusals);
    }
    pending.clear();
    bytes = 0;
  }

  /** The database does not say which row it refused, so a batch that fails is sent in halves. */
  private void sift(List<Pending> batch, Refusals refused) throws SQLException {
    session.execute("SAVEPOINT batch");
    try {
      send(batch);
    } catch (SQLException e) {
      String reason = refused.dialect().refusal(e).orElseThrow(() -> e);
      session.execute("ROLLBACK TO SAVEPOINT batch");
      if (batch.size() == 1) {
        refused.rows().accept(batch.get(0).row(), reason);
      } else {
        sift(batch.subList(0, batch.size() / 2), refused);
        sift(batch.subList(batch.size() / 2, batch.size()), refused);
      }
    }
    session.execute("RELEASE SAVEPOINT batch");
  }

  private void send(List<Pending> batch) throws SQLException {
    for (Pending each : batch) {
      PreparedStatement statement = statements.get(each.sql());
      if (statement == null) {
        statement = session.connection().prepareStatement(each.sql());
        statements.put(each.sql(), statement);
      }
      for (int i = 0; i < each.parameters().size(); i++) {
        statement.setObject(i + 1, each.parameters().get(i));
      }
      statement.addBatch();
    }
    for (PreparedStatement statement : statements.values()) {
      statement.executeBatch();
    }
  }

  @Override
  public void close() throws SQLException {
    for (PreparedStatement statement : statements.values()) {
      statement.close();
    }
  }
}
