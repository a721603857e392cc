package dev.refinery.schemas.record;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of one record. */
// The caller takes each array over; a list would cost a copy for every record.
@SuppressWarnings("ArrayRecordComponent")
public sealed interface Decoded {
  /**
   * Flink's internal values, one for each of the decoder's columns.
   *
   * @param unlessDelete what it is if it is no delete, as it lacks a required value
   */
  record Row(Object[] values, @Nullable Rejected unlessDelete) implements Decoded {
    public Row(Object[] values) {
      this(values, null);
    }
  }

  /** A delete: like a row, with only the key's columns set. */
  record Tombstone(Object[] values) implements Decoded {}

  /**
   * A change to a database's row: new values, a delete, or both if its key may have changed.
   *
   * @param unavailable the columns that are null in {@code after}, as their values were not sent
   * @param creates whether the key of {@code after} had no row in the database until then
   */
  record Change(
      @Nullable Row after,
      List<String> unavailable,
      boolean creates,
      @Nullable Tombstone delete,
      ChangeTimes times)
      implements Decoded {}

  /** All earlier rows are gone. */
  record Truncate(ChangeTimes times) implements Decoded {}

  /** A record that is about no row, such as a heartbeat. */
  record Nothing() implements Decoded {}

  /**
   * A record that inference cannot make fit.
   *
   * @param rule {@code malformed}, {@code duplicate_field}, {@code misfit}, {@code null_key},
   *     {@code required}, {@code too_large}, {@code tombstone} or {@code unknown_schema}
   * @param keys of a change to a database's row, as far as they can be read; its {@code after} has
   *     only the key's columns set
   */
  record Rejected(String rule, String message, @Nullable Change keys) implements Decoded {
    public Rejected(String rule, String message) {
      this(rule, message, null);
    }
  }

  /** A record that needs a new or a wider column, or a new trait, which inference will provide. */
  record Outgrown(String reason) implements Decoded {}
}
