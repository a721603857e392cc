package dev.refinery.consumers.deliver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.Destination;
import dev.refinery.servers.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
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
  Destination.Jdbc database() {
    return new Destination.Jdbc(url, null, null, schema);
  }

  @Override
  Connection connect() throws SQLException {
    Connection connection = DriverManager.getConnection(url);
    connection.setSchema(schema);
    return connection;
  }

  @AfterEach
  void dropSchema() throws SQLException {
    execute("DROP SCHEMA IF EXISTS " + Session.quote(schema) + " CASCADE");
  }

  @Test
  void refusesWhatPostgresWouldCutOrCannotHold() {
    shop.table("sales", "c".repeat(64) + " INT, id INT", "id");
    assertThatThrownBy(() -> shop.deliver(database())).hasMessageContaining("would cut the name");
    sales().add(1, "a\0b");
    assertThatThrownBy(() -> shop.deliver(database()))
        .hasMessageContaining("table sales")
        .hasMessageContaining("0x00");
  }

  @Test
  void verifiesWithoutCreatingTheSchema() throws SQLException {
    sales();
    assertThat(differences(shop.commit()))
        .containsExactly("mart (jdbc): sales is missing, though commit 1 has it");
    assertThat(query("SELECT current_schema()")).containsExactly("null");
  }
}
