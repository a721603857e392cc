package dev.refinery.property;

import dev.refinery.testing.Cut;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.Function;

/** The batch answer for the workload's project, from plain Java and SQLite alone. */
public final class Oracle {
  private Oracle() {}

  /** Every table by its qualified name, over exactly the records of {@code log} before the cut. */
  public static Map<String, Answer> at(Scope scope, List<Produced> log, Cut cut) {
    Map<String, Answer> answers = new TreeMap<>();
    List<List<@Nullable Object>> rejects = new ArrayList<>();
    try (Connection database = DriverManager.getConnection("jdbc:sqlite::memory:")) {
      Function.create(database, "SUM", new ExactTotal(false), 1, 0);
      Function.create(database, "AVG", new ExactTotal(true), 1, 0);
      for (String source : Workload.SOURCES) {
        List<Produced> records = before(cut, source, log);
        SourceRules rules = new SourceRules(source, records);
        answers.put("shop_raw." + source, raw(records));
        answers.put("shop." + source, rules.table());
        rejects.addAll(rules.rejects());
        load(database, source, rules.table());
      }
      for (Query query : scope.tables()) {
        answers.put("shop." + query.name(), derive(database, query));
      }
      for (Query query : Queries.OF_CONSUMER) {
        answers.put("shop_mart." + query.name(), derive(database, query));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    answers.put(
        "shop_audit.rejects", new Answer(withPosition("source", "rule", "action"), rejects));
    return answers;
  }

  private static List<Produced> before(Cut cut, String source, List<Produced> log) {
    List<Produced> records =
        log.stream()
            .filter(record -> record.source().equals(source))
            .filter(record -> record.offset() < cut.next(source, record.partition()))
            .toList();
    long claimed =
        cut.nextOffsets().getOrDefault(source, Map.of()).values().stream()
            .mapToLong(Long::longValue)
            .sum();
    if (claimed != records.size()) {
      throw new AssertionError(cut + " covers records of " + source + " that were never produced");
    }
    return records;
  }

  private static Answer raw(List<Produced> records) {
    return new Answer(
        withPosition("key", "value", "headers"),
        records.stream()
            .map(
                record ->
                    SourceRules.positioned(Stream.of(record.key(), record.value(), "[]"), record))
            .toList());
  }

  private static List<String> withPosition(String... columns) {
    return Stream.concat(Stream.of(columns), SourceRules.POSITION.stream()).toList();
  }

  /** The columns have no types, so that SQLite converts no value. */
  private static void load(Connection database, String name, Answer table) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE %s (%s)".formatted(name, String.join(", ", table.columns())));
    }
    String marks = String.join(", ", Collections.nCopies(table.columns().size(), "?"));
    try (PreparedStatement insert =
        database.prepareStatement("INSERT INTO %s VALUES (%s)".formatted(name, marks))) {
      for (List<@Nullable Object> row : table.rows()) {
        for (int i = 0; i < row.size(); i++) {
          insert.setObject(i + 1, row.get(i));
        }
        insert.execute();
      }
    }
  }

  private static Answer derive(Connection database, Query query) throws SQLException {
    List<String> columns = new ArrayList<>();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (Statement statement = database.createStatement()) {
      statement.execute("CREATE TABLE " + query.name() + " AS " + query.sqlite());
      ResultSet result = statement.executeQuery("SELECT * FROM " + query.name());
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        columns.add(result.getMetaData().getColumnLabel(i));
      }
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (String column : columns) {
          Object value = result.getObject(column);
          row.add(value instanceof Integer small ? Long.valueOf(small) : value);
        }
        rows.add(row);
      }
    }
    return new Answer(columns, rows);
  }
}
