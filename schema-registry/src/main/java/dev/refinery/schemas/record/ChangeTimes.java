package dev.refinery.schemas.record;

import org.jspecify.annotations.Nullable;

/**
 * The times of a change event, in microseconds; null where it does not say.
 *
 * @param read when the connector read the change, which orders truncates
 * @param made when the database made it, which a whole transaction shares
 * @param transaction the database's name for that transaction
 */
public record ChangeTimes(@Nullable Long read, @Nullable Long made, @Nullable String transaction) {
  public static final ChangeTimes UNKNOWN = new ChangeTimes(null, null, null);
}
