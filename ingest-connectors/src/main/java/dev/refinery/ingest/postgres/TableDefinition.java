package dev.refinery.ingest.postgres;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says of a table. It is stored with the position, since PostgreSQL logs no change
 * for the rows that DDL alters.
 *
 * @param identity of the server, the table, and the last change to its name or owner
 * @param publication of the last change to the publication; empty unless that has the whole table
 * @param file changes when the rows are written anew
 * @param columnsVersion changes with any DDL on a column
 * @param labels of the enums in its columns, by their ids; absent if there are none
 */
record TableDefinition(
    String schema,
    String name,
    String identity,
    String publication,
    String file,
    String columnsVersion,
    @Nullable Map<String, String> labels,
    List<String> key,
    List<Column> columns) {

  /**
   * One column.
   *
   * @param type the id of the type, or of its elements, beneath any domain
   * @param filled whether it was added with a default, which the earlier rows then took
   */
  record Column(
      String name,
      int number,
      long type,
      int modifier,
      int dimensions,
      boolean generated,
      boolean filled) {
    private List<Object> shape() {
      return List.of(name, number, type, modifier, dimensions, generated);
    }
  }

  String sqlName() {
    return Database.quote(schema) + "." + Database.quote(name);
  }

  /** Whether no DDL on the table has changed its rows since it was {@code earlier}. */
  boolean continues(TableDefinition earlier) {
    int known = earlier.columns.size();
    return identity.equals(earlier.identity)
        && sqlName().equals(earlier.sqlName())
        && Maps.difference(
                requireNonNullElse(labels, Map.of()), requireNonNullElse(earlier.labels, Map.of()))
            .entriesDiffering()
            .isEmpty()
        && key.equals(earlier.key)
        // One of the two alone is a truncate or a vacuum, or else DDL that left the rows alone.
        && (file.equals(earlier.file) || columnsVersion.equals(earlier.columnsVersion))
        && columns.size() >= known
        && IntStream.range(0, known)
            .allMatch(i -> columns.get(i).shape().equals(earlier.columns.get(i).shape()))
        && columns.stream().skip(known).noneMatch(Column::filled);
  }
}
