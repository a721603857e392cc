package dev.refinery.sql.plan;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.refinery.sql.schema.KeyColumns;
import java.util.List;

/**
 * A reference whose columns have been found on both sides.
 *
 * @param key the parent's; empty for a source that has had no record, and so has no columns yet
 */
public record Link(String child, KeyColumns columns, String parent, KeyColumns key) {
  /** By table, the columns that are read to find the orphans of these links. */
  public static SetMultimap<String, String> columnsOf(List<Link> links) {
    SetMultimap<String, String> columns = LinkedHashMultimap.create();
    for (Link link : links) {
      columns.putAll(link.child(), link.columns().topLevel());
      columns.putAll(link.parent(), link.key().topLevel());
    }
    return columns;
  }
}
