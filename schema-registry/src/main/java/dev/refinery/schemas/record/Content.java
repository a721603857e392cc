package dev.refinery.schemas.record;

import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** What a record says, once its format has been taken off. */
public sealed interface Content {
  /** A whole row. */
  record Row(Document document) implements Content {}

  /** A delete. Only the key's fields are read from the document. */
  record Delete(Document key) implements Content {}

  /** A delete whose Kafka key is a JSON object, or the text of a key's only column. */
  record Tombstone() implements Content {}

  /**
   * A change to a database's row.
   *
   * @param after null for a delete
   * @param delete a {@link Delete} or a {@link Tombstone}, if the row leaves its key
   */
  record Change(@Nullable After after, @Nullable Content delete, ChangeTimes times)
      implements Content {}

  /**
   * The row that a change leaves in the database.
   *
   * @param row a {@link Row}, or {@link Rejected}
   * @param unavailable the fields that the row leaves out, as their values were not sent
   * @param key gives the row's key alone, in the form of a delete, should the row be rejected
   * @param creates whether the key had no row in the database until then
   * @param unkeyed the row's fields that the Kafka key has besides all of the source's key
   */
  record After(
      Content row,
      List<String> unavailable,
      Supplier<Content> key,
      boolean creates,
      List<String> unkeyed) {}

  /** All earlier rows are gone. With its schema, it declares the table's columns. */
  record Truncate(@Nullable RowType columns, ChangeTimes times) implements Content {}

  /** A record that is about no row, such as a heartbeat. */
  record Nothing() implements Content {}

  /** A record that the format cannot read. The rule is one of {@link Decoded.Rejected}'s. */
  record Rejected(String rule, String message) implements Content {}
}
