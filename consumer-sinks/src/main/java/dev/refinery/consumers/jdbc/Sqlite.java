package dev.refinery.consumers.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A SQLite file in WAL mode, so that readers neither wait for a delivery nor hold one up. */
final class Sqlite implements Dialect {
  static final String PREFIX = "jdbc:sqlite:";

  private static final String DRIVER = "org.sqlite.JDBC";
  private static final String CATALOG_FILE = "catalog.db";
  private static final int BUSY = 5;
  private static final int TOO_BIG = 18;
  private static final int OPEN_READ_WRITE_BUT_NEVER_CREATE = 0x02;

  /** A decimal with this many digits comes back from a double unchanged. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int LONG_DIGITS = 18;

  private final String url;

  /** Null for a {@code file:} URI, which only SQLite interprets. */
  private final @Nullable String file;

  private Sqlite(String url, @Nullable String file) {
    this.url = url;
    this.file = file;
  }

  static Sqlite of(Project project, String consumer, DestinationSpec.Jdbc jdbc) {
    if (jdbc.schema() != null) {
      throw RefineryException.invalid("SQLite has no schemas. Remove \"schema\".");
    }
    String url = jdbc.url();
    if (url == null) {
      return at(project, project.stateFolder().resolve(consumer + ".db"), "");
    }
    String location = url.substring(PREFIX.length());
    String path = location.split("\\?", 2)[0];
    if (path.isEmpty() || path.matches("(file:)?:.*") || location.contains("mode=memory")) {
      throw RefineryException.invalid("its \"url\" must name a file, as in jdbc:sqlite:mart.db.");
    }
    return path.startsWith("file:")
        ? new Sqlite(url, null)
        : at(project, project.folder().resolve(path), location.substring(path.length()));
  }

  private static Sqlite at(Project project, Path path, String options) {
    Path file = path.toAbsolutePath().normalize();
    Path catalog = project.stateFolder().resolve(CATALOG_FILE).toAbsolutePath().normalize();
    // Some file systems ignore letter case.
    if (file.toString().equalsIgnoreCase(catalog.toString())) {
      throw RefineryException.invalid(
          "its file would be %s, which is the catalog. Rename the consumer, or give another \"url\"."
              .formatted(CATALOG_FILE));
    }
    return new Sqlite(PREFIX + "file:" + file.toUri().getRawPath() + options, file.toString());
  }

  @Override
  public JdbcSession write(Owner owner) throws SQLException {
    if (file != null) {
      try {
        Files.createDirectories(requireNonNull(Path.of(file).getParent()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return JdbcSession.open(
        DRIVER,
        url,
        properties(),
        session -> {
          useWriteAheadLog(session);
          session.execute("BEGIN IMMEDIATE");
          DeliveryLedger.create(this, session);
        });
  }

  /** When two connections switch a new file at once, SQLite refuses one without waiting. */
  private static void useWriteAheadLog(JdbcSession session) throws SQLException {
    Instant deadline = Instant.now().plus(LOCK_WAIT);
    while (true) {
      try {
        session.execute("PRAGMA journal_mode = WAL");
        return;
      } catch (SQLException e) {
        if (e.getErrorCode() != BUSY || Instant.now().isAfter(deadline)) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
      }
    }
  }

  @Override
  public boolean isAbsent() {
    return file != null && !Files.exists(Path.of(file));
  }

  @Override
  public JdbcSession read() throws SQLException {
    if (isAbsent()) {
      throw RefineryException.failed(file + " is missing. Run the project to deliver it.");
    }
    Properties properties = properties();
    // A read-only connection would leave the log's two files behind.
    properties.setProperty("open_mode", Integer.toString(OPEN_READ_WRITE_BUT_NEVER_CREATE));
    return JdbcSession.open(
        DRIVER,
        url,
        properties,
        session -> {
          session.execute("PRAGMA query_only = ON");
          session.execute("BEGIN");
        });
  }

  private static Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("busy_timeout", Long.toString(LOCK_WAIT.toMillis()));
    return properties;
  }

  @Override
  public String qualify(JdbcSession session, String name) {
    return JdbcSession.quote(name);
  }

  @Override
  public String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public void lockSchema(JdbcSession session) {
    // There is one writer at a time.
  }

  @Override
  public void checkTableName(String name) {
    if (fold(name).startsWith("sqlite_")) {
      throw RefineryException.invalid(
          "SQLite keeps names such as \"%s\" for itself. Choose one that does not start with sqlite_."
              .formatted(name));
    }
  }

  @Override
  public void checkColumnName(String name) {
    // SQLite keeps any.
  }

  @Override
  public Optional<String> objection(LogicalType type, Object stored) {
    return Optional.empty();
  }

  @Override
  public Optional<String> refusal(SQLException failure) {
    return failure.getErrorCode() == TOO_BIG
        ? Optional.of("larger than SQLite allows")
        : Optional.empty();
  }

  @Override
  public boolean exists(JdbcSession session, String name) throws SQLException {
    return session
        .first("SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE", name)
        .isPresent();
  }

  @Override
  public boolean hasIndex(JdbcSession session, String table, String index) throws SQLException {
    String sql = "SELECT 1 FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND name = ?";
    return session.first(sql, table, index).isPresent();
  }

  /** SQLite cannot change a column's type, and its views outlast the table. */
  @Override
  public void alter(JdbcSession session, String table, Columns held, Columns wanted)
      throws SQLException {
    session.execute("DROP TABLE " + table);
    session.execute("CREATE TABLE " + table + " (" + wanted.sql() + ")");
  }

  @Override
  public void addPrimaryKey(JdbcSession session, String table, String index, List<String> key) {
    // SQLite cannot add one to a table, and the unique index serves as well.
  }

  @Override
  public boolean hasPrimaryKey(JdbcSession session, String index) {
    return false;
  }

  @Override
  public void dropKey(JdbcSession session, String table, String index) throws SQLException {
    session.execute("DROP INDEX IF EXISTS " + JdbcSession.quote(index));
  }

  @Override
  public void prepareToDelete(JdbcSession session, String table) {
    // Foreign keys are off on this connection.
  }

  @Override
  public String columnType(LogicalType type, boolean inKey) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> "BOOLEAN";
      case INTEGER, BIGINT -> "INTEGER";
      case FLOAT, DOUBLE -> "REAL";
      case DECIMAL -> decimalType((DecimalType) type);
      case BINARY, VARBINARY -> "BLOB";
      default -> "TEXT";
    };
  }

  /** A plain DECIMAL column rounds to 15 digits. With BLOB in its type, it converts nothing. */
  private static String decimalType(DecimalType type) {
    if (type.getScale() == 0 && type.getPrecision() <= LONG_DIGITS) {
      return "INTEGER";
    }
    return type.getPrecision() <= DOUBLE_DIGITS
        ? "REAL"
        : "DECIMAL_BLOB(%s, %s)".formatted(type.getPrecision(), type.getScale());
  }

  @Override
  public Object toStored(LogicalType type, Object value) {
    if (value instanceof Boolean flag) {
      return flag ? 1 : 0;
    } else if (value instanceof BigDecimal decimal) {
      return storedDecimal(decimal);
    } else if (value instanceof Float single) {
      // Through text, so that 0.1 does not become 0.10000000149.
      return storedDouble(Double.parseDouble(single.toString()));
    } else if (value instanceof Double number) {
      return storedDouble(number);
    } else if (value instanceof Instant instant) {
      // Unlike Z, this suffix sorts a whole second before its fractions.
      return RowValues.toText(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)) + "+00:00";
    }
    return value instanceof Number || value instanceof byte[] ? value : RowValues.toText(value);
  }

  /** A number wherever SQLite has one that is exact, and otherwise text with every digit. */
  private static Object storedDecimal(BigDecimal decimal) {
    if (decimal.scale() == 0 && decimal.unscaledValue().bitLength() < Long.SIZE) {
      return decimal.longValueExact();
    } else if (decimal.stripTrailingZeros().precision() <= DOUBLE_DIGITS) {
      return Double.parseDouble(decimal.toString());
    }
    return decimal.toPlainString();
  }

  /** SQLite would make NaN null, and has one zero. */
  private static Object storedDouble(double number) {
    return Double.isNaN(number) ? "NaN" : Double.valueOf(number + 0.0);
  }

  @Override
  public @Nullable Object readStored(LogicalType type, ResultSet row, int column)
      throws SQLException {
    return row.getObject(column);
  }

  @Override
  public String redact(String message) {
    return message.replace(url, "<url>").replace(url.substring(PREFIX.length()), "<url>");
  }
}
