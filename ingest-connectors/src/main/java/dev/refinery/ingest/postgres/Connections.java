package dev.refinery.ingest.postgres;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.PostgresInput;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Opens every connection, Debezium's too, from the user's URL as it is. */
public final class Connections implements JdbcConnection.ConnectionFactory {
  /** Debezium masks the settings whose names end like this. */
  private static final String URL = "url.secret";

  private static final String USER = "login";
  private static final String PASSWORD = "password";

  /** What Debezium sets to get a replication connection. */
  private static final List<String> REPLICATION_SETTINGS =
      List.of("replication", "preferQueryMode", "assumeMinServerVersion");

  /** Values travel as text, so their spelling must not depend on the role's or the JVM's habits. */
  private static final String SESSION =
      """
      SELECT set_config('TimeZone', 'UTC', false), set_config('IntervalStyle', 'postgres', false),
        set_config('bytea_output', 'hex', false), set_config('extra_float_digits', '3', false),
        set_config('statement_timeout', '0', false), set_config('synchronous_commit', 'local', false),
        set_config('idle_in_transaction_session_timeout', '0', false)
      """;

  /** These log a URL that they cannot parse. A logger keeps its level only while it is held. */
  private static final List<Logger> URL_LOGGERS =
      List.of(
          Logger.getLogger("org.postgresql.Driver"),
          Logger.getLogger("org.postgresql.util.PGPropertyUtil"));

  static boolean isValid(String url) {
    URL_LOGGERS.forEach(logger -> logger.setLevel(Level.OFF));
    return Driver.parseURL(url, null) != null;
  }

  /** The part of Debezium's configuration that leads it here. */
  static Map<String, String> settings(PostgresInput input) {
    Map<String, String> settings = new HashMap<>();
    settings.put("database.connection.factory.class", Connections.class.getName());
    // Debezium insists on these two, but they are not used.
    settings.put("database.hostname", "unused");
    settings.put("database.user", "unused");
    settings.put("database." + URL, input.url());
    Optional.ofNullable(input.user()).ifPresent(user -> settings.put("database." + USER, user));
    Optional.ofNullable(input.password())
        .ifPresent(password -> settings.put("database." + PASSWORD, password));
    return settings;
  }

  @Override
  public Connection connect(JdbcConfiguration settings) throws SQLException {
    Properties properties = new Properties();
    REPLICATION_SETTINGS.stream()
        .filter(settings::hasKey)
        .forEach(name -> properties.setProperty(name, settings.getString(name)));
    return open(
        settings.getString(URL),
        settings.getString(USER),
        settings.getString(PASSWORD),
        properties);
  }

  static Connection open(
      String url, @Nullable String user, @Nullable String password, Properties properties)
      throws SQLException {
    Optional.ofNullable(user).ifPresent(name -> properties.setProperty("user", name));
    Optional.ofNullable(password).ifPresent(word -> properties.setProperty("password", word));
    properties.setProperty("ApplicationName", "refinery");
    properties.setProperty("tcpKeepAlive", "true");
    Connection connection = requireNonNull(new Driver().connect(url, properties));
    try (Statement statement = connection.createStatement()) {
      statement.execute(SESSION);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }
}
