package dev.refinery.job.history;

import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.raw.Position;
import dev.refinery.rows.RowValues;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * What one record says about one key, as a row of {@code HistoryPlan.eventColumns}.
 *
 * @param orderBy the record's own value; null also where the source has no {@code order_by}
 * @param time when it happened, as well as the record can tell
 * @param timeOfKafka whether that is merely when it was produced, or its file landed
 * @param transaction the database's, where its time is too coarse to tell
 * @param change the same for Debezium's rules on truncates, with the columns that it lacks
 */
public record HistoryEvent(
    Kind kind,
    @Nullable Object orderBy,
    TimestampData time,
    boolean timeOfKafka,
    @Nullable String transaction,
    RowEvent change) {

  /** The names are stored. */
  public enum Kind {
    ROW,
    /** A row that met {@code delete_when}. */
    DELETED_ROW,
    /** Has only its key. */
    DELETE,
    TRUNCATE,
    /** A row as a table shows it, which yields to the record behind it. It is stored as a ROW. */
    SHOWN_ROW,
    /** A row whose key is new to the database. It is stored as a ROW. */
    CREATED_ROW
  }

  GenericRowData row() {
    return change.row();
  }

  Position position() {
    return change.position();
  }

  /** Without a transaction's name, only a fraction of a second of the database's own can tell. */
  boolean sharesTransactionWith(HistoryEvent earlier) {
    return time.equals(earlier.time)
        && Objects.equals(transaction, earlier.transaction)
        && (transaction != null || (!timeOfKafka && RowValues.toMicros(time) % 1_000_000 != 0));
  }

  /** For a truncate. */
  boolean removes(HistoryEvent other) {
    return change.removes(other.change);
  }
}
