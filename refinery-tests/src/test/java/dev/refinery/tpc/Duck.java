package dev.refinery.tpc;

import com.google.common.base.Joiner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** DuckDB with its own copy of the sources, set to the division, null order and CONCAT of Flink. */
final class Duck implements AutoCloseable {
  /** The column that marks a deleted row in a file. */
  static final String DELETED = "deleted";

  private final DuckDBConnection connection =
      (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");

  Duck(List<Source> sources) throws SQLException {
    run(
        """
        SET threads = 1;
        SET integer_division = true;
        SET default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC';
        CREATE MACRO concat(a, b) AS a || b, (a, b, c) AS a || b || c
        """);
    for (Source source : sources) {
      run(
          "CREATE TABLE %s (%s)"
              .formatted(
                  source.name(), Joiner.on(", ").withKeyValueSeparator(" ").join(source.types())));
    }
  }

  /** Changes its own table, and writes the changes as Parquet. */
  void apply(Delivery delivery, Path file) throws SQLException, IOException {
    Source source = delivery.source();
    run(
        "CREATE OR REPLACE TABLE changes AS SELECT *, false AS %s FROM %s LIMIT 0"
            .formatted(DELETED, source.name()));
    run("CREATE OR REPLACE TABLE texts AS SELECT COLUMNS(*)::VARCHAR FROM changes");
    try (DuckDBAppender texts = connection.createAppender("texts")) {
      append(texts, source, delivery.written(), false);
      append(texts, source, delivery.deleted(), true);
    }
    Files.createDirectories(file.getParent());
    run(
        """
        INSERT INTO changes FROM texts;
        COPY changes TO '%1$s';
        DELETE FROM %2$s WHERE (%3$s) IN (SELECT %3$s FROM changes);
        INSERT INTO %2$s SELECT * EXCLUDE %4$s FROM changes WHERE NOT %4$s
        """
            .formatted(file, source.name(), String.join(", ", source.key()), DELETED));
  }

  private static void append(
      DuckDBAppender texts,
      Source source,
      List<Map<String, @Nullable String>> rows,
      boolean deleted)
      throws SQLException {
    for (Map<String, @Nullable String> row : rows) {
      texts.beginRow();
      for (String column : source.types().keySet()) {
        texts.append(row.get(column));
      }
      texts.append(String.valueOf(deleted)).endRow();
    }
  }

  /** The names as written: DuckDB tells repeated ones apart only in a subquery. */
  List<String> columns(Query query) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query.forDuckDb())) {
      ResultSetMetaData columns = statement.getMetaData();
      List<String> names = new ArrayList<>();
      for (int column = 1; column <= columns.getColumnCount(); column++) {
        names.add(columns.getColumnLabel(column));
      }
      return names;
    }
  }

  Answer answer(Query query) throws SQLException {
    int columns = columns(query).size();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query.forDuckDb(columns))) {
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          row.add(result.getObject(column));
        }
        rows.add(row);
      }
    }
    return new Answer(rows);
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
