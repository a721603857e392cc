package dev.refinery.property;

import java.util.ArrayList;
import java.util.List;

/**
 * A derived table of the workload.
 *
 * @param settings its other keys in the project file, as YAML
 * @param sqlite the same question in the oracle's dialect
 */
record Query(String name, List<String> settings, String sql, String sqlite) {

  static Query keyed(String name, String key, String sql) {
    return new Query(name, List.of("key: [" + key + "]"), sql, sql);
  }

  static Query keyless(String name, String sql) {
    return new Query(name, List.of(), sql, sql);
  }

  Query partitionedBy(String column) {
    List<String> more = new ArrayList<>(settings);
    more.add("partition_by: [" + column + "]");
    return new Query(name, more, sql, sqlite);
  }

  Query inSqlite(String translation) {
    return new Query(name, settings, sql, translation);
  }

  String yaml() {
    return name
        + ":\n"
        + (String.join("\n", settings) + "\nsql: |\n" + sql.indent(2)).strip().indent(2);
  }
}
