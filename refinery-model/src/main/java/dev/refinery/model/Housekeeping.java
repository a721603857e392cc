package dev.refinery.model;

import java.io.Serializable;
import java.time.Duration;

/**
 * The project's {@code retain}: how long tables keep what they do not need for their current rows.
 *
 * @param snapshots how long a snapshot stays readable after the next one was committed
 * @param commits how long a row of a commit log is kept
 * @param orphans how old a file that no snapshot names must be before it is deleted
 */
public record Housekeeping(Duration snapshots, Duration commits, Duration orphans)
    implements Serializable {

  /** Three days for orphans is Iceberg's own default: it outlasts other engines' writes. */
  public static final Housekeeping DEFAULT =
      new Housekeeping(Duration.ofHours(1), Duration.ofDays(30), Duration.ofDays(3));
}
