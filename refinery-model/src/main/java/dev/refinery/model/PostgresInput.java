package dev.refinery.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The table that a source captures.
 *
 * @param table as SQL spells it
 * @param slot the name of the replication slot, and of the publication
 */
public record PostgresInput(
    String url, @Nullable String user, @Nullable String password, String table, String slot)
    implements Serializable {
  /** A URL can hold a password too, so neither is shown. */
  @Override
  public String toString() {
    return "PostgresInput[" + table + "]";
  }
}
