package dev.refinery.consumers.jdbc;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The columns of a database's table, in order, each with its type in SQL. */
record Columns(Map<String, String> types) {
  private static final Pattern DEFINITION =
      Pattern.compile("\"((?:[^\"]++|\"\")*+)\" ([^\"]+?)(?:, (?=\")|$)");

  /** Reads what {@link #sql} gave, which the ledger keeps. */
  static Columns parse(String sql) {
    Map<String, String> types = new LinkedHashMap<>();
    DEFINITION
        .matcher(sql)
        .results()
        .forEach(column -> types.put(column.group(1).replace("\"\"", "\""), column.group(2)));
    return new Columns(types);
  }

  String sql() {
    return types.entrySet().stream()
        .map(column -> JdbcSession.quote(column.getKey()) + " " + column.getValue())
        .collect(joining(", "));
  }
}
