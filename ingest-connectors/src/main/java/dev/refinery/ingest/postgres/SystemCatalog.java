package dev.refinery.ingest.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import dev.refinery.model.PostgresInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Looks a source's table up, and refuses one that cannot be captured exactly. */
final class SystemCatalog {
  /** The first whose own plug-in passes on the messages that mark a position in the log. */
  private static final int VERSION_MIN = 14;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String DESCRIBE = resource("describe.sql");

  private record Found(
      boolean plain,
      boolean readable,
      boolean filtered,
      boolean deferrable,
      boolean keyLogged,
      TableDefinition table) {}

  private final Database database;

  SystemCatalog(Database database) {
    this.database = database;
  }

  void checkServer() {
    String version =
        database.first("SELECT current_setting('server_version_num')::int / 10000").orElseThrow();
    require(
        Integer.parseInt(version) >= VERSION_MIN,
        "the server is PostgreSQL %s, and must be %d or later.".formatted(version, VERSION_MIN));
    require(
        database.exists("SELECT 1 WHERE NOT pg_is_in_recovery()"),
        "the server is a standby. Name the primary in \"url\".");
    String level = database.first("SHOW wal_level").orElseThrow();
    require(
        level.equals("logical"),
        "the server's wal_level is "
            + level
            + ". Run ALTER SYSTEM SET wal_level = logical, and restart the server.");
  }

  /** As {@link TableDefinition#publication}, also of a table that would be refused. */
  String publicationVersion() {
    return find().table().publication();
  }

  private Found find() {
    PostgresInput input = database.input();
    return database
        .first(DESCRIBE, input.slot(), input.table())
        .map(json -> parse(json, Found.class))
        .orElseThrow(
            () ->
                database.refusal(
                    "the database has no such table. Spell it as in SQL, with its schema, and"
                        + " with double quotes around a name that has capitals."));
  }

  TableDefinition describe() {
    Found found = find();
    TableDefinition table = found.table();
    require(
        found.plain(),
        "it is a view, an unlogged table, or one with partitions or children. Name an ordinary"
            + " table, or one partition.");
    require(
        !(table.schema() + table.name()).contains("\""),
        "Debezium cannot follow a table with a double quote in its name. Rename it.");
    require(
        found.readable(),
        "the user may not read it. Run GRANT SELECT ON " + table.sqlName() + " TO the user.");
    require(
        !found.filtered(),
        "row-level security would hide rows from the snapshot. Give the user BYPASSRLS.");
    require(
        !table.key().isEmpty() && !found.deferrable(),
        "it has no primary key, or a deferrable one, so a change cannot be matched with its row."
            + " Add a primary key that is not deferrable.");
    require(
        found.keyLogged(),
        "its replica identity leaves the primary key out of the log. Run ALTER TABLE "
            + table.sqlName()
            + " REPLICA IDENTITY DEFAULT.");
    require(
        table.columns().stream().noneMatch(c -> c.generated() && table.key().contains(c.name())),
        "its primary key has a generated column, and those are not captured. Give it a key of"
            + " ordinary columns.");
    require(
        table.columns().stream().map(c -> c.name().toLowerCase(Locale.ROOT)).distinct().count()
            == table.columns().size(),
        "two of its columns differ only by letter case. Rename one.");
    return table;
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw database.refusal(otherwise);
    }
  }

  static <T> T parse(String json, Class<T> type) {
    try {
      return JSON.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String json(TableDefinition table) {
    return JSON.valueToTree(table).toString();
  }

  static String resource(String name) {
    try {
      return Resources.toString(Resources.getResource(SystemCatalog.class, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
