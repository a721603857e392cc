package dev.refinery.job.keyed;

import dev.refinery.job.raw.Position;
import dev.refinery.rows.RowValues;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a change event says, as a row of {@link RowEvents#columns}.
 *
 * @param micros when the connector read the change; the highest value if the record does not say
 * @param unavailable the columns whose values the record lacks; they are null in the row
 */
public record RowEvent(
    Kind kind, GenericRowData row, Position position, long micros, List<String> unavailable) {

  /** The names are stored. */
  public enum Kind {
    ROW,
    /** Has only its key. */
    DELETE,
    /** A delete that a create has followed. Nothing from before it counts any more. */
    FINAL_DELETE,
    TRUNCATE,
    /** A change that was rejected, with only its key. It gives no row. */
    REJECTED,
    /** A row that was deleted or truncated, without its data. */
    SPENT_ROW,
    /** A delete that was truncated. */
    SPENT_DELETE,
    /** A row whose key is new to the database, until {@link EventRules#settled}. */
    CREATE,
    /** The same, rejected. */
    REJECTED_CREATE
  }

  /** From the values of a row whose position columns begin at {@code firstPosition}. */
  public static RowEvent of(
      Kind kind,
      GenericRowData row,
      int firstPosition,
      @Nullable TimestampData read,
      ArrayData unavailable) {
    return new RowEvent(
        kind,
        row,
        Position.of(row, firstPosition),
        read == null ? Long.MAX_VALUE : RowValues.toMicros(read),
        IntStream.range(0, unavailable.size())
            .mapToObj(i -> unavailable.getString(i).toString())
            .toList());
  }

  boolean isWhole() {
    return kind == Kind.ROW && unavailable.isEmpty();
  }

  boolean isDelete() {
    return kind == Kind.DELETE || kind == Kind.FINAL_DELETE || kind == Kind.SPENT_DELETE;
  }

  int partition() {
    return position.partition();
  }

  public boolean follows(RowEvent other) {
    return partition() == other.partition() && position.offset() > other.position.offset();
  }

  /** The order across partitions, for truncates. Many changes share one of Kafka's milliseconds. */
  private boolean isSoonerThan(RowEvent other) {
    int difference = Long.compare(position.maxTimestamp(), other.position.maxTimestamp());
    return difference == 0 ? micros < other.micros : difference < 0;
  }

  /** Whether this follows the other, and no truncate can remove it and spare the other. */
  boolean outlasts(RowEvent other) {
    return follows(other) && !isSoonerThan(other);
  }

  /** For a truncate. */
  public boolean removes(RowEvent other) {
    return partition() == other.partition() ? follows(other) : other.isSoonerThan(this);
  }
}
