package dev.refinery.servers;

import static java.util.Objects.requireNonNull;

import dev.refinery.local.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** A new PostgreSQL cluster. The caller supplies the JDBC driver. */
public final class PostgresServer implements AutoCloseable {
  /** Of the superuser, {@code postgres}. */
  public static final String PASSWORD = "open-sesame";

  private static final List<String> INITDB =
      List.of(
          "--username=postgres",
          "--auth=scram-sha-256",
          "--pwfile=password",
          "--encoding=UTF8",
          "--locale=C",
          "--no-sync");

  private final int port = Ports.reserve(0);
  private final Server server;

  /** Creates the cluster and starts it, with {@code wal_level = logical}. */
  public PostgresServer() throws IOException {
    server =
        Container.isPossible()
            ? inContainer(port)
            : new LocalPostgres(LocalPostgres.programs(), port, INITDB);
    start("logical");
  }

  private PostgresServer(Path programs) throws IOException {
    server = new LocalPostgres(programs, port, INITDB);
    start("logical");
  }

  /** The same of PostgreSQL 18, whose programs' folder REFINERY_TEST_POSTGRES18 names. */
  public static PostgresServer version18() throws IOException {
    String variable = "REFINERY_TEST_POSTGRES18";
    return new PostgresServer(
        Path.of(requireNonNull(System.getenv(variable), variable + " is not set")));
  }

  private static Server inContainer(int port) throws IOException {
    Container container =
        new Container(
            "postgres:15",
            5432,
            port,
            "gosu postgres pg_ctl start --wait --log=/tmp/server.log --options=\"-h '*' $*\"",
            "gosu postgres pg_ctl stop --mode=immediate");
    container.run(
        """
        cd /tmp
        echo %s > password
        gosu postgres initdb "$@"
        echo 'host all all all scram-sha-256' >> "$PGDATA/pg_hba.conf"
        """
            .formatted(PASSWORD),
        INITDB);
    return container;
  }

  /** Has the superuser's name and password in it. */
  public String url(String database) {
    return address(database) + "?user=postgres&password=" + PASSWORD;
  }

  public String address(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database;
  }

  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(url(database));
  }

  public void start(String walLevel) throws IOException {
    server.start(List.of("-F", "-c", "wal_level=" + walLevel));
  }

  /** Stops the server as a crash would. */
  public void stop() throws IOException {
    server.stop();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
