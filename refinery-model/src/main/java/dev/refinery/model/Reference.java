package dev.refinery.model;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * Columns whose values should be a key of another table. A row for which they are not is an orphan.
 *
 * @param columns in the order of the parent's key
 * @param hold whether an orphan is kept out of its table
 */
public record Reference(Place place, List<String> columns, String parent, boolean hold)
    implements Serializable {

  /** How messages call it. */
  public String describe(String child) {
    return "the reference of %s to %s".formatted(child, parent);
  }

  /** Why it cannot refer to a parent with this key, if it cannot. */
  public Optional<String> misfit(String child, List<String> key) {
    if (key.isEmpty()) {
      return Optional.of(
          "%s needs a key to refer to, and %s has none. Give it a \"key\", or refer to a table that selects its distinct values."
              .formatted(describe(child), parent));
    } else if (key.size() != columns.size()) {
      return Optional.of(
          "%s has the columns %s, but the key of %s is %s. Name one column for each, in that order."
              .formatted(describe(child), columns, parent, key));
    }
    return Optional.empty();
  }
}
