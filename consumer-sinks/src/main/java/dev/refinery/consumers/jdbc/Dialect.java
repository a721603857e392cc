package dev.refinery.consumers.jdbc;

import dev.refinery.consumers.destination.Owner;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** One database: how to reach and lock it, and how it holds each type. */
sealed interface Dialect permits Sqlite, Postgres {
  /** How long to wait for another writer, which may be loading a large table. */
  Duration LOCK_WAIT = Duration.ofMinutes(5);

  /** Refuses what could never be written, and connects to nothing. */
  static Dialect of(Project project, Consumer consumer, DestinationSpec.Jdbc jdbc) {
    String url = jdbc.url();
    try {
      if (url == null || url.startsWith(Sqlite.PREFIX)) {
        return Sqlite.of(project, consumer.name(), jdbc);
      } else if (url.startsWith(Postgres.PREFIX)) {
        return new Postgres(url, jdbc);
      }
      throw RefineryException.invalid(
          "its \"url\" must start with %s or %s, the databases that Refinery can write."
              .formatted(Postgres.PREFIX, Sqlite.PREFIX));
    } catch (RefineryException e) {
      throw RefineryException.invalid(
          consumer.place(),
          "consumer \"%s\" cannot use jdbc: %s".formatted(consumer.name(), e.getMessage()));
    }
  }

  /** Whether the database is a file that is not there, and that writing would create. */
  default boolean isAbsent() {
    return false;
  }

  /** Connects, inside a transaction that excludes this owner's other deliveries. */
  JdbcSession write(Owner owner) throws SQLException;

  /** Connects, inside a transaction that sees one state throughout and can create nothing. */
  JdbcSession read() throws SQLException;

  /** A table's or an index's name, ready for SQL. */
  String qualify(JdbcSession session, String name) throws SQLException;

  /** The one spelling of all the names that the database takes for this one. */
  String fold(String name);

  /** Excludes, until the transaction ends, others that would create Refinery's own tables. */
  void lockSchema(JdbcSession session) throws SQLException;

  /** Refuses a name that the database cannot give a table. */
  void checkTableName(String name);

  void checkColumnName(String name);

  /** Why the database could not use a value from {@link #toStored}, where that is plain to see. */
  Optional<String> objection(LogicalType type, Object stored);

  /** The reason, if the failure says that the database cannot hold a row. */
  Optional<String> refusal(SQLException failure);

  /** Whether a table, or anything else that shares its namespace, has this name. */
  boolean exists(JdbcSession session, String name) throws SQLException;

  boolean hasIndex(JdbcSession session, String table, String index) throws SQLException;

  /**
   * Gives a table other columns. Its rows are about to be replaced.
   *
   * @param table ready for SQL, here and below
   */
  void alter(JdbcSession session, String table, Columns held, Columns wanted) throws SQLException;

  /** Makes the table's unique index its primary key, where the database and the rows allow that. */
  void addPrimaryKey(JdbcSession session, String table, String index, List<String> key)
      throws SQLException;

  boolean hasPrimaryKey(JdbcSession session, String index) throws SQLException;

  /** Drops the index, and with a primary key its columns' refusal of null. */
  void dropKey(JdbcSession session, String table, String index) throws SQLException;

  /** Refuses a table on which deleting a row, to insert it anew, would do more than that. */
  void prepareToDelete(JdbcSession session, String table) throws SQLException;

  String columnType(LogicalType type, boolean inKey);

  /** What to bind for a value from {@link RowValues#toJava}. */
  Object toStored(LogicalType type, Object value);

  /** A column of a result, whose text equals that of the value that was bound. */
  @Nullable Object readStored(LogicalType type, ResultSet row, int column) throws SQLException;

  /** Removes the URL and the password from a driver's message. */
  String redact(String message);
}
