package dev.refinery.lake;

import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Why a commit has left a table as it was.
 *
 * @param reflects the commit that its rows are of, or 0 if it has had none
 * @param cause the qualified name of the table that fails: this one, or one that it is made from
 * @param reason what is wrong there, which may quote a row
 */
public record Pause(long reflects, Instant since, String cause, String reason)
    implements Serializable {

  /** A sentence on the table of this qualified name, which quotes no row. */
  public String describe(String table) {
    return "%s is paused %s, since %s%s."
        .formatted(
            table,
            reflects == 0 ? "before its first commit" : "at commit " + reflects,
            since.truncatedTo(ChronoUnit.SECONDS),
            cause.equals(table) ? "" : ", as it waits for " + cause);
  }

  /** The same, and for the table that fails, the reason. */
  public String explain(String table) {
    return describe(table) + (cause.equals(table) ? " " + reason : "");
  }
}
