package dev.refinery.consumers.deliver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.Destination;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Runs when the variable holds the JDBC URL of a database in which it may create schemas. */
@EnabledIfEnvironmentVariable(named = PostgresTest.URL_VARIABLE, matches = ".+")
class PostgresTest extends DatabaseContract {
  static final String URL_VARIABLE = "REFINERY_TEST_POSTGRES_URL";

  private final String url = System.getenv(URL_VARIABLE);
  private final String schema = "A \"test\" " + UUID.randomUUID();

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
