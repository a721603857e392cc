package dev.refinery.consumers.jdbc;

import static dev.refinery.consumers.destination.RowComparison.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.hash.Hashing;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.RowComparison;
import dev.refinery.consumers.destination.Undelivered;
import dev.refinery.lake.read.FileChange;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The statements that write and read one table, inside a session's transaction. */
final class DatabaseTable {
  private static final List<Object> NEGATIVE_ZEROS = Arrays.asList(-0.0, -0.0f);

  private final Dialect dialect;
  private final JdbcSession session;
  private final FollowedTable table;
  private final String name;

  /** It also marks the table as ours: one that somebody dropped and made anew lacks it. */
  private final String keyIndex;

  private final Undelivered undelivered;
  private final boolean sifts;

  /**
   * Only a table that {@code sifts}, which is slower, gets past a row that the database refuses.
   */
  DatabaseTable(
      Dialect dialect,
      JdbcSession session,
      FollowedTable table,
      Undelivered undelivered,
      boolean sifts)
      throws SQLException {
    dialect.checkTableName(table.name());
    this.undelivered = undelivered;
    this.sifts = sifts;
    this.dialect = dialect;
    this.session = session;
    this.table = table;
    name = dialect.qualify(session, table.name());
    // A hash, because the table's name can be as long as a name may be.
    String hash = Hashing.sha256().hashString(dialect.fold(table.name()), UTF_8).toString();
    keyIndex = "_refinery_key_" + hash.substring(0, 16);
  }

  boolean exists() throws SQLException {
    return dialect.exists(session, table.name());
  }

  boolean hasKeyIndex() throws SQLException {
    return dialect.hasIndex(session, table.name(), keyIndex);
  }

  /** The key's columns, as SQL. */
  String key() {
    return quoted(table.key());
  }

  Columns columns(TableSnapshot snapshot) {
    Map<String, String> types = new LinkedHashMap<>();
    for (RowType.RowField column : snapshot.columns().getFields()) {
      dialect.checkColumnName(column.getName());
      types.put(
          column.getName(),
          dialect.columnType(column.getType(), table.key().contains(column.getName())));
    }
    return new Columns(types);
  }

  void create(TableSnapshot snapshot) throws SQLException {
    session.execute("CREATE TABLE " + name + " (" + columns(snapshot).sql() + ")");
    load(snapshot);
  }

  /** Replaces the rows and keeps the table, with whatever users have built on it. */
  void reload(TableSnapshot snapshot, DeliveryLedger.Entry held) throws SQLException {
    Columns before = Columns.parse(held.columns());
    Columns after = columns(snapshot);
    if (!held.key().equals(key())
        || !table.key().stream()
            .allMatch(
                column -> Objects.equals(before.types().get(column), after.types().get(column)))) {
      dialect.dropKey(session, name, keyIndex);
    }
    if (!before.sql().equals(after.sql())) {
      dialect.alter(session, name, before, after);
    }
    dialect.prepareToDelete(session, name);
    // TRUNCATE would block readers, and show an empty table to those that had begun.
    session.execute("DELETE FROM " + name);
    load(snapshot);
  }

  private void load(TableSnapshot snapshot) throws SQLException {
    undelivered.clear();
    if (sifts) {
      // It is the index that refuses a long key.
      addIndex();
    }
    insert(snapshot, snapshot.changesSince(null));
    addKey();
  }

  /** Deletes come first, because an updated row leaves one file and enters another. */
  void apply(TableSnapshot snapshot, List<FileChange> changes) throws SQLException {
    dialect.prepareToDelete(session, name);
    delete(snapshot, changes);
    if (insert(snapshot, changes)) {
      addKey();
    }
  }

  /** It reads the whole table unless that has its primary key. */
  void addKey() throws SQLException {
    addIndex();
    dialect.addPrimaryKey(session, name, keyIndex, table.key());
  }

  private void addIndex() throws SQLException {
    if (!hasKeyIndex()) {
      session.execute(
          "CREATE UNIQUE INDEX %s ON %s (%s)".formatted(JdbcSession.quote(keyIndex), name, key()));
    }
  }

  Optional<String> difference(TableSnapshot snapshot) throws SQLException {
    RowType columns = snapshot.columns();
    List<String> present = new ArrayList<>();
    try (Statement statement = session.connection().createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + name + " WHERE 1 = 0")) {
      for (int i = 1; i <= none.getMetaData().getColumnCount(); i++) {
        present.add(none.getMetaData().getColumnName(i));
      }
    }
    for (String column : columns.getFieldNames()) {
      if (!present.contains(column)) {
        return Optional.of("%s lacks the column %s".formatted(table.name(), column));
      }
    }
    Function<RowData, List<@Nullable Object>> converter = RowValues.converter(columns);
    return new RowComparison(table, columns.getFieldNames())
        .<SQLException>difference(
            rows ->
                snapshot.forEach(
                    row -> {
                      List<@Nullable Object> values = converter.apply(row);
                      if (!undelivered.excuses(() -> keyText(columns, values))) {
                        rows.accept(texts(stored(columns, values)));
                      }
                    }),
            rows -> select(columns, rows))
        .or(() -> undelivered.stale(table.name()));
  }

  private void select(RowType columns, Consumer<List<@Nullable String>> rows) throws SQLException {
    session.forEach(
        "SELECT " + quoted(columns.getFieldNames()) + " FROM " + name,
        row -> {
          List<@Nullable Object> values = new ArrayList<>();
          for (int i = 0; i < columns.getFieldCount(); i++) {
            values.add(dialect.readStored(columns.getTypeAt(i), row, i + 1));
          }
          rows.accept(texts(values));
        });
  }

  private void delete(TableSnapshot snapshot, List<FileChange> changes) throws SQLException {
    RowReader reader = snapshot.reader(table.key());
    RowType columns = reader.columns();
    try (Batches batches = new Batches(session, null)) {
      read(
          reader,
          changes,
          RowKind.DELETE,
          key -> {
            if (!undelivered.remove(() -> keyText(columns, key))) {
              batches.add(
                  deleteSql(key),
                  stored(columns, key).stream().filter(Objects::nonNull).toList(),
                  key);
            }
          });
      batches.flush();
    }
  }

  /** PostgreSQL uses an index for IS NULL, but not for IS NOT DISTINCT FROM. */
  private String deleteSql(List<@Nullable Object> key) {
    StringJoiner sql = new StringJoiner(" AND ", "DELETE FROM " + name + " WHERE ", "");
    for (int i = 0; i < key.size(); i++) {
      sql.add(JdbcSession.quote(table.key().get(i)) + (key.get(i) == null ? " IS NULL" : " = ?"));
    }
    return sql.toString();
  }

  /** Returns whether a key had a null, to which a primary key gives way. */
  private boolean insert(TableSnapshot snapshot, List<FileChange> changes) throws SQLException {
    List<String> columns = snapshot.columns().getFieldNames();
    List<Integer> key = table.key().stream().map(columns::indexOf).toList();
    String marks = String.join(", ", Collections.nCopies(columns.size(), "?"));
    String sql = "INSERT INTO %s (%s) VALUES (%s)".formatted(name, quoted(columns), marks);
    AtomicBoolean nullKey = new AtomicBoolean();
    RowReader reader = snapshot.reader(columns);
    RowType types = reader.columns();
    Batches.Refusals refusals =
        new Batches.Refusals(
            dialect, (row, reason) -> undelivered.add(keyText(types, row), reason));
    try (Batches batches = new Batches(session, sifts ? refusals : null)) {
      read(
          reader,
          changes,
          RowKind.INSERT,
          row -> {
            List<@Nullable Object> stored = stored(types, row);
            Optional<String> objection = objection(types, key, row, stored);
            if (objection.isPresent()) {
              refusals.rows().accept(row, objection.get());
              return;
            }
            if (key.stream().anyMatch(at -> row.get(at) == null)
                && !nullKey.getAndSet(true)
                && dialect.hasPrimaryKey(session, keyIndex)) {
              dialect.dropKey(session, name, keyIndex);
              addIndex();
            }
            batches.add(sql, stored, row);
          });
      batches.flush();
    }
    return nullKey.get();
  }

  private Optional<String> objection(
      RowType columns,
      List<Integer> key,
      List<@Nullable Object> row,
      List<@Nullable Object> stored) {
    for (int i = 0; i < stored.size(); i++) {
      Object value = stored.get(i);
      Optional<String> objection =
          value == null ? Optional.empty() : dialect.objection(columns.getTypeAt(i), value);
      if (key.contains(i) && NEGATIVE_ZEROS.contains(row.get(i))) {
        objection = Optional.of("is -0.0, which a database takes for the key 0.0");
      }
      if (objection.isPresent()) {
        return Optional.of(columns.getFieldNames().get(i) + " " + objection.get());
      }
    }
    return Optional.empty();
  }

  private String keyText(RowType columns, List<@Nullable Object> row) {
    List<@Nullable Object> parts = new ArrayList<>();
    table.key().forEach(column -> parts.add(row.get(columns.getFieldIndex(column))));
    return RowValues.toJson(RowValues.zip(table.key(), parts)).toString();
  }

  private interface RowHandler {
    void accept(List<@Nullable Object> row) throws SQLException;
  }

  private void read(RowReader reader, List<FileChange> changes, RowKind kind, RowHandler rows)
      throws SQLException {
    Function<RowData, List<@Nullable Object>> converter = RowValues.converter(reader.columns());
    try {
      reader.read(
          changes,
          kind,
          row -> {
            try {
              rows.accept(converter.apply(row));
            } catch (SQLException e) {
              throw new CompletionException(e);
            }
          });
    } catch (CompletionException e) {
      Throwables.throwIfInstanceOf(requireNonNull(e.getCause()), SQLException.class);
      throw e;
    }
  }

  private List<@Nullable Object> stored(RowType columns, List<@Nullable Object> row) {
    List<@Nullable Object> values = new ArrayList<>(row.size());
    for (Object value : row) {
      values.add(value == null ? null : dialect.toStored(columns.getTypeAt(values.size()), value));
    }
    return values;
  }

  private static String quoted(List<String> columns) {
    return columns.stream().map(JdbcSession::quote).collect(joining(", "));
  }
}
