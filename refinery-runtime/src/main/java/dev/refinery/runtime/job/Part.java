package dev.refinery.runtime.job;

import dev.refinery.lake.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The steps of a job whose state is kept or given up together: a source's, or a table's.
 *
 * @param definition all that decides what their state means, besides their tables' layouts
 * @param tables those that they write
 * @param needs the parts with whose state theirs is given up too
 */
public record Part(String name, String definition, List<TableName> tables, Set<String> needs) {
  public static final String REJECTS = "rejects";
  public static final String ORPHANS = "orphans";
  public static final String DATE = "date";

  /** The source or table that it is of, if any. */
  public Optional<String> subject() {
    return Optional.of(name)
        .filter(it -> it.contains(" "))
        .map(it -> it.substring(it.indexOf(' ') + 1));
  }

  public static String ofSource(String source) {
    return "source " + source;
  }

  public static String ofTable(String table) {
    return "table " + table;
  }
}
