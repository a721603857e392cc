package dev.refinery.batch.random;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DuckDB's answers over {@link RandomTables}. */
final class DuckOracle implements AutoCloseable {
  private static final MathContext DIGITS = new MathContext(10);

  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckOracle() throws SQLException {
    run(
        "SET threads = 1; SET order_by_non_integer_literal = true; SET integer_division = true; SET"
            + " default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC'");
  }

  void load(RandomTables tables) throws SQLException {
    for (String name : RandomTables.NAMES) {
      run("CREATE OR REPLACE TABLE %s (%s)".formatted(name, RandomTables.FIELDS));
      String rows =
          tables.rows(name).stream()
              .map(
                  row ->
                      Streams.zip(RandomTables.KINDS.stream(), row.stream(), Kind::literal)
                          .collect(joining(", ", "(", ")")))
              .collect(joining(", "));
      if (!rows.isEmpty()) {
        run("INSERT INTO %s VALUES %s".formatted(name, rows));
      }
    }
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  List<String> rows(String sql) throws SQLException {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int columns = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          Object value = result.getObject(column);
          row.add(value instanceof Array list ? Arrays.asList((Object[]) list.getArray()) : value);
        }
        rows.add(row);
      }
    }
    return comparable(rows);
  }

  /** Sorted, with numbers of any type in one spelling, and to ten digits. */
  static List<String> comparable(List<? extends List<?>> rows) {
    return rows.stream().map(DuckOracle::text).sorted().toList();
  }

  private static String text(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(DuckOracle::text).collect(joining(", ", "[", "]"));
    } else if (value instanceof Number number) {
      return new BigDecimal(number.toString())
          .setScale(DIGITS.getPrecision(), RoundingMode.HALF_EVEN)
          .round(DIGITS)
          .stripTrailingZeros()
          .toPlainString();
    }
    return value instanceof String text
        ? "'" + text + "'"
        : String.valueOf(value instanceof Timestamp time ? time.toLocalDateTime() : value);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
