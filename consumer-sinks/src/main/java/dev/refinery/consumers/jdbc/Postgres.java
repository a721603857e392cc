package dev.refinery.consumers.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** One schema of a PostgreSQL database. */
final class Postgres implements Dialect {
  static final String PREFIX = "jdbc:postgresql:";

  private static final String DRIVER = "org.postgresql.Driver";
  private static final int NAME_BYTES_MAX = 63;
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  /** A value that its type or the encoding lacks, or a row or a key that is too large. */
  private static final Pattern REFUSING_STATES = Pattern.compile("22...|54000");

  private static final Pattern PASSWORD_OPTION = Pattern.compile("(?i)password=([^&]+)");

  /** These log a URL that they cannot parse. A logger keeps its level only while it is held. */
  private static final List<Logger> URL_LOGGERS =
      List.of(Logger.getLogger(DRIVER), Logger.getLogger("org.postgresql.util.PGPropertyUtil"));

  private final String url;
  private final DestinationSpec.Jdbc settings;

  Postgres(String url, DestinationSpec.Jdbc settings) {
    this.url = url;
    this.settings = settings;
    if (url.split("\\?", 2)[0].contains("@")) {
      throw RefineryException.invalid(
          "its \"url\" cannot have user:password@ before the host. Set \"user\" and \"password\".");
    }
    Optional.ofNullable(settings.schema()).ifPresent(Postgres::checkLength);
  }

  @Override
  public JdbcSession write(Owner owner) throws SQLException {
    return open(
        Connection.TRANSACTION_READ_COMMITTED,
        session -> {
          if (!exists(session, DeliveryLedger.TABLE)) {
            createLedger(session);
          }
          lock(session, schema(session) + "/" + owner.project() + "/" + owner.consumer());
        });
  }

  /** In a transaction of its own, so that consumers that share the schema wait only for this. */
  private void createLedger(JdbcSession session) throws SQLException {
    String schema = schema(session);
    lockSchema(session);
    // IF NOT EXISTS would need the right to create a schema even where there is one.
    if (session.first("SELECT 1 FROM pg_namespace WHERE nspname = ?", schema).isEmpty()) {
      session.execute("CREATE SCHEMA " + JdbcSession.quote(schema));
    }
    DeliveryLedger.create(this, session);
    session.commit();
  }

  @Override
  public void lockSchema(JdbcSession session) throws SQLException {
    lock(session, schema(session));
  }

  private static void lock(JdbcSession session, String name) throws SQLException {
    session.execute("SET LOCAL lock_timeout = " + LOCK_WAIT.toMillis());
    long number = Hashing.sha256().hashString(DeliveryLedger.TABLE + "/" + name, UTF_8).asLong();
    session.execute("SELECT pg_advisory_xact_lock(?)", number);
  }

  @Override
  public JdbcSession read() throws SQLException {
    return open(
        Connection.TRANSACTION_REPEATABLE_READ, session -> session.connection().setReadOnly(true));
  }

  private JdbcSession open(int isolation, JdbcSession.Step begin) throws SQLException {
    URL_LOGGERS.forEach(logger -> logger.setLevel(Level.OFF));
    Properties properties = new Properties();
    Optional.ofNullable(settings.user()).ifPresent(user -> properties.setProperty("user", user));
    Optional.ofNullable(settings.password())
        .ifPresent(word -> properties.setProperty("password", word));
    properties.setProperty("ApplicationName", "refinery");
    properties.setProperty("tcpKeepAlive", "true");
    // A server that takes the connection and never answers would hold a run for ever.
    properties.setProperty("loginTimeout", "30");
    properties.setProperty("reWriteBatchedInserts", "true");
    // Times and JSON are bound as text, which the server reads as the column's type.
    properties.setProperty("stringtype", "unspecified");
    return JdbcSession.open(
        DRIVER,
        url,
        properties,
        session -> {
          session.connection().setTransactionIsolation(isolation);
          session.connection().setAutoCommit(false);
          begin.run(session);
        });
  }

  private String schema(JdbcSession session) throws SQLException {
    String schema = settings.schema();
    return schema != null
        ? schema
        : session
            .first("SELECT current_schema()")
            .orElseThrow(
                () -> RefineryException.failed("the user has no default schema. Set \"schema\"."));
  }

  @Override
  public String qualify(JdbcSession session, String name) throws SQLException {
    return JdbcSession.quote(schema(session)) + "." + JdbcSession.quote(name);
  }

  @Override
  public String fold(String name) {
    return name;
  }

  @Override
  public void checkTableName(String name) {
    checkLength(name);
  }

  @Override
  public void checkColumnName(String name) {
    checkLength(name);
    if (SYSTEM_COLUMNS.contains(name)) {
      throw RefineryException.invalid(
          "PostgreSQL has a column \"%s\" of its own in every table. Rename yours with AS."
              .formatted(name));
    }
  }

  /** A json column would take a NUL, and then fail each query that looks into it. */
  @Override
  public Optional<String> objection(LogicalType type, Object stored) {
    boolean hasNul =
        stored instanceof String text
            && (type.getChildren().isEmpty()
                ? text.indexOf(0) >= 0
                : text.contains("\\u0000") && text.replace("\\\\", "").contains("\\u0000"));
    return hasNul ? Optional.of("has a NUL") : Optional.empty();
  }

  @Override
  public Optional<String> refusal(SQLException failure) {
    SQLException error = Objects.requireNonNullElse(failure.getNextException(), failure);
    // The later lines have details, which may be the whole row.
    return REFUSING_STATES.matcher(String.valueOf(error.getSQLState())).matches()
        ? String.valueOf(error.getMessage()).replaceFirst("^ERROR: ", "").lines().findFirst()
        : Optional.empty();
  }

  private static void checkLength(String name) {
    if (name.getBytes(UTF_8).length > NAME_BYTES_MAX) {
      throw RefineryException.invalid(
          "PostgreSQL would cut the name \"%s\" to %s bytes. Choose a shorter one."
              .formatted(name, NAME_BYTES_MAX));
    }
  }

  @Override
  public boolean exists(JdbcSession session, String name) throws SQLException {
    String sql =
        "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
            + " WHERE n.nspname = ? AND c.relname = ?";
    return session.first(sql, schema(session), name).isPresent();
  }

  @Override
  public boolean hasIndex(JdbcSession session, String table, String index) throws SQLException {
    String sql =
        "SELECT 1 FROM pg_indexes WHERE schemaname = ? AND tablename = ? AND indexname = ?";
    return session.first(sql, schema(session), table, index).isPresent();
  }

  /** In place, so that users' grants, views and indexes stay. */
  @Override
  public void alter(JdbcSession session, String table, Columns held, Columns wanted)
      throws SQLException {
    List<String> actions = new ArrayList<>();
    for (String gone : Sets.difference(held.types().keySet(), wanted.types().keySet())) {
      actions.add("DROP COLUMN IF EXISTS " + JdbcSession.quote(gone));
    }
    wanted
        .types()
        .forEach(
            (column, type) -> {
              if (!held.types().containsKey(column)) {
                actions.add("ADD COLUMN %s %s".formatted(JdbcSession.quote(column), type));
              } else if (!type.equals(held.types().get(column))) {
                actions.add(
                    "ALTER COLUMN %s TYPE %s USING NULL"
                        .formatted(JdbcSession.quote(column), type));
              }
            });
    if (!actions.isEmpty()) {
      session.execute("ALTER TABLE " + table + " " + String.join(", ", actions));
    }
  }

  @Override
  public void addPrimaryKey(JdbcSession session, String table, String index, List<String> key)
      throws SQLException {
    String anyNull =
        key.stream().map(column -> JdbcSession.quote(column) + " IS NULL").collect(joining(" OR "));
    if (!hasPrimaryKey(session, index)
        && session.first("SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(table, anyNull)).isEmpty()) {
      session.execute(
          "ALTER TABLE %s ADD PRIMARY KEY USING INDEX %s"
              .formatted(table, JdbcSession.quote(index)));
    }
  }

  @Override
  public boolean hasPrimaryKey(JdbcSession session, String index) throws SQLException {
    return !primaryKey(session, index).isEmpty();
  }

  private List<String> primaryKey(JdbcSession session, String index) throws SQLException {
    List<String> columns = new ArrayList<>();
    session.forEach(
        "SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY"
            + " (indkey) WHERE indisprimary AND indexrelid = to_regclass(?)",
        row -> columns.add(row.getString(1)),
        qualify(session, index));
    return columns;
  }

  @Override
  public void dropKey(JdbcSession session, String table, String index) throws SQLException {
    List<String> primary = primaryKey(session, index);
    if (primary.isEmpty()) {
      session.execute("DROP INDEX IF EXISTS " + qualify(session, index));
      return;
    }
    session.execute("ALTER TABLE %s DROP CONSTRAINT %s".formatted(table, JdbcSession.quote(index)));
    for (String column : primary) {
      session.execute(
          "ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL"
              .formatted(table, JdbcSession.quote(column)));
    }
  }

  @Override
  public void prepareToDelete(JdbcSession session, String table) throws SQLException {
    Optional<String> acting =
        session.first(
            "SELECT conname FROM pg_constraint WHERE contype = 'f' AND confrelid = to_regclass(?)"
                + " AND confdeltype IN ('c', 'n', 'd')",
            table);
    if (acting.isPresent()) {
      throw RefineryException.failed(
          "the foreign key \"%s\" has an ON DELETE action, which each update of %s would set off. Make it NO ACTION and DEFERRABLE."
              .formatted(acting.get(), table));
    }
    session.execute("SET CONSTRAINTS ALL DEFERRED");
  }

  @Override
  public String columnType(LogicalType type, boolean inKey) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> "boolean";
      case INTEGER -> "integer";
      case BIGINT -> "bigint";
      case FLOAT -> "real";
      case DOUBLE -> "double precision";
      case DECIMAL ->
          "numeric(%s, %s)"
              .formatted(((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
      case DATE -> "date";
      case TIME_WITHOUT_TIME_ZONE -> "time";
      case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "timestamptz";
      case BINARY, VARBINARY -> "bytea";
      // jsonb would reorder fields and respell numbers, and json cannot be indexed.
      case ARRAY, MAP, ROW -> inKey ? "text" : "json";
      default -> "text";
    };
  }

  @Override
  public Object toStored(LogicalType type, Object value) {
    if (value instanceof Temporal && !(value instanceof LocalTime)) {
      return withEra(RowValues.toText(value));
    }
    boolean asText = value instanceof LocalTime || value instanceof List || value instanceof Map;
    return asText ? RowValues.toText(value) : value;
  }

  /** PostgreSQL's years have no sign, and the one before 1 is 1 BC. */
  private static String withEra(String iso) {
    if (iso.charAt(0) >= '0' && !iso.startsWith("0000")) {
      return iso;
    }
    int endOfYear = iso.indexOf('-', 1);
    int year = Integer.parseInt(iso.substring(0, endOfYear));
    return String.format(
        Locale.ROOT,
        year > 0 ? "%d%s" : "%04d%s BC",
        year > 0 ? year : 1 - year,
        iso.substring(endOfYear));
  }

  @Override
  public @Nullable Object readStored(LogicalType type, ResultSet row, int column)
      throws SQLException {
    Object value =
        switch (type.getTypeRoot()) {
          case DATE -> row.getObject(column, LocalDate.class);
          case TIME_WITHOUT_TIME_ZONE -> row.getObject(column, LocalTime.class);
          case TIMESTAMP_WITHOUT_TIME_ZONE -> row.getObject(column, LocalDateTime.class);
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
            OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
            yield time == null ? null : time.toInstant();
          }
          case ARRAY, MAP, ROW -> row.getString(column);
          default -> row.getObject(column);
        };
    return value == null ? null : toStored(type, value);
  }

  @Override
  public String redact(String message) {
    List<String> passwords = new ArrayList<>();
    Optional.ofNullable(settings.password())
        .filter(word -> !word.isEmpty())
        .ifPresent(passwords::add);
    PASSWORD_OPTION.matcher(url).results().forEach(option -> passwords.add(option.group(1)));
    String redacted = message.replace(url, "<url>");
    for (String password : passwords) {
      redacted = redacted.replace(password, "<password>");
    }
    return redacted;
  }
}
