package dev.refinery.ingest.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Oid;
import org.postgresql.jdbc.PgArray;
import org.postgresql.util.PSQLException;

/** A source's own connection to its database, and how to say that the database failed. */
final class Database implements AutoCloseable {
  private static final Duration SILENCE_MAX = Duration.ofMinutes(5);

  /** A broken connection, a shutdown, a timeout, too many clients, or a slot or lock in use. */
  private static final Pattern PASSING_STATES =
      Pattern.compile("08(?!004)...|57...|53300|55006|55P03");

  private static final String NOT_PERMITTED = "42501";

  private final Source source;
  private final Connection connection;

  Database(Source source) {
    this.source = source;
    PostgresInput input = input();
    if (!Connections.isValid(input.url())) {
      throw RefineryException.invalid(
          source.place(),
          "the \"url\" of source \"%s\" is not of the form jdbc:postgresql://host:port/database?name=value. Write a %% in it as %%25."
              .formatted(source.name()));
    }
    Properties properties = new Properties();
    properties.setProperty("socketTimeout", Long.toString(SILENCE_MAX.toSeconds()));
    try {
      connection = Connections.open(input.url(), input.user(), input.password(), properties);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  PostgresInput input() {
    return requireNonNull(source.postgres());
  }

  static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** The first column of the first row. The server reads each parameter as the type it needs. */
  Optional<String> first(String sql, String... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i], Types.OTHER);
      }
      try (ResultSet rows = statement.executeQuery()) {
        return rows.next() ? Optional.ofNullable(rows.getString(1)) : Optional.empty();
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  boolean exists(String sql, String... parameters) {
    return first(sql, parameters).isPresent();
  }

  /** Several statements share a transaction. Returns false if the user may not run them. */
  boolean executeIfPermitted(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return true;
    } catch (SQLException e) {
      if (NOT_PERMITTED.equals(e.getSQLState())) {
        return false;
      }
      throw failure(e);
    }
  }

  /** Splits an array's text. With several dimensions, the elements are arrays again. */
  Object[] elements(String array) {
    try {
      return (Object[])
          new PgArray(connection.unwrap(BaseConnection.class), Oid.TEXT_ARRAY, array).getArray();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  RefineryException refusal(String reason) {
    return RefineryException.failed(message(reason));
  }

  RefineryException away(String reason) {
    return RefineryException.unavailable(message(reason), new SQLException(reason));
  }

  /** Explains an error of the driver or of Debezium. */
  RefineryException failure(Exception error) {
    List<Throwable> causes = Throwables.getCausalChain(error);
    SQLException sql = Iterables.getLast(Iterables.filter(causes, SQLException.class), null);
    if (sql == null) {
      return RefineryException.failed(message(String.valueOf(Iterables.getLast(causes))), error);
    }
    String state = String.valueOf(sql.getSQLState());
    String reason =
        sql instanceof PSQLException known && known.getServerErrorMessage() != null
            ? known.getServerErrorMessage().getMessage() + "."
            : String.valueOf(sql.getMessage());
    if (state.equals(NOT_PERMITTED)) {
      reason += " The user needs REPLICATION, USAGE on the schema and SELECT on the table.";
    }
    return PASSING_STATES.matcher(state).matches()
        ? RefineryException.unavailable(message(reason), error)
        : RefineryException.failed(message(reason), error);
  }

  private String message(String reason) {
    return "Cannot capture %s for source \"%s\": %s"
        .formatted(input().table(), source.name(), reason);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }
}
