package dev.refinery.sql.algebra;

import java.io.Serializable;
import java.util.List;

/**
 * What is known of a stored table's rows.
 *
 * @param keys sets of columns that tell them apart at every barrier
 * @param routedBy the key, if any, that does so between barriers too
 */
public record Guarantees(boolean appendOnly, List<List<String>> keys, List<String> routedBy)
    implements Serializable {
  @Override
  public String toString() {
    return (appendOnly ? "append-only " : "") + "keys " + keys + " routed " + routedBy;
  }
}
