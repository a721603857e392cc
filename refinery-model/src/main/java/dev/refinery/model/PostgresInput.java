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
  /** Host, port and database, without the URL's options, which can hold a password. */
  public String address() {
    return url.replaceFirst("^jdbc:postgresql:(//)?", "").replaceFirst("(?s)[?&;].*", "");
  }

  /** For a slot that no source names. */
  public static Advice retirement(String slot, String address) {
    return AdviceCode.UNREAD_SLOT.of(
        ("no source reads the slot %s of %s, and the server keeps its log for it until"
                + " its disk is full. Unless it is in use elsewhere, run there: SELECT"
                + " pg_drop_replication_slot('%1$s'); DROP PUBLICATION IF EXISTS %1$s;")
            .formatted(slot, address));
  }

  /** A URL can hold a password too, so neither is shown. */
  @Override
  public String toString() {
    return "PostgresInput[" + table + "]";
  }
}
