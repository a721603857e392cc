package dev.refinery.job.history;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.rows.RowValues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** How a key's events, taken from the lowest up, begin and end its revisions. */
final class HistoryRules {
  /**
   * A revision whose end is not known yet.
   *
   * @param row a row of the history, without {@code valid_to}
   * @param deleted whether it meets {@code delete_when}, and so only ends the revision before it
   * @param delete the first delete of its key that follows it
   */
  record Open(
      HistoryEvent event, GenericRowData row, boolean deleted, @Nullable HistoryEvent delete) {}

  private final HistoryPlan plan;
  private final HistoryEvents events;
  private final List<HistoryEvent> truncates;
  private final Comparator<@Nullable Object> order;
  private final Function<TimestampData, @Nullable Object> timeAsBound;
  private final List<String> dataColumns;
  private final int validFrom;

  /** The caller may add to {@code truncates}. */
  HistoryRules(HistoryPlan plan, List<HistoryEvent> truncates) {
    this.plan = plan;
    this.truncates = truncates;
    events = new HistoryEvents(plan);
    order = plan.source().orderOfValues();
    timeAsBound = plan.timeAsBound();
    dataColumns = plan.source().dataColumns().getFieldNames();
    validFrom = plan.source().columns().getFieldCount();
  }

  /** Whether an event is from before a truncate, and a lower row from after it takes its place. */
  boolean isDisplaced(HistoryEvent event, Open lower) {
    return truncates.stream().anyMatch(cut -> cut.removes(event) && !cut.removes(lower.event));
  }

  Open withDelete(Open open, HistoryEvent delete) {
    boolean follows =
        delete.position().compareTo(open.event.position()) > 0
            || order.compare(delete.orderBy(), open.event.orderBy()) > 0;
    return open.delete == null && follows
        ? new Open(open.event, open.row, open.deleted, delete)
        : open;
  }

  Open begin(HistoryEvent event, @Nullable Open previous) {
    GenericRowData row = events.toRevision(event.row());
    Open unbroken = previous != null && closers(previous, event).isEmpty() ? previous : null;
    for (String column : event.change().unavailable()) {
      int index = dataColumns.indexOf(column);
      if (index >= 0 && unbroken != null) {
        row.setField(index, unbroken.row.getField(index));
      }
    }
    Open open = resume(event, row);
    if (plan.isOrdered()) {
      row.setField(validFrom, event.orderBy());
    } else if (previous == null || order.compare(event.time(), start(previous)) > 0) {
      row.setField(validFrom, event.time());
    } else {
      // Times that are equal by chance, or run backwards, must not cost a revision.
      boolean replaces =
          unbroken != null
              && !previous.deleted
              && !open.deleted
              && event.sharesTransactionWith(previous.event);
      long micros = RowValues.toMicros((TimestampData) requireNonNull(start(previous)));
      row.setField(
          validFrom, RowValues.fromMicros(LongMath.saturatedAdd(micros, replaces ? 0 : 1)));
    }
    return open;
  }

  /** From a row that {@link #begin} or {@link #finish} has made, which this takes over. */
  Open resume(HistoryEvent event, GenericRowData row) {
    row.setField(validFrom + 1, null);
    boolean deleted =
        event.kind() == HistoryEvent.Kind.DELETED_ROW
            || (plan.source().hasEvents() && plan.source().meetsDeleteWhen(row));
    return new Open(event, row, deleted, null);
  }

  /** The revision with its end, or null if the history does not show it. */
  @Nullable GenericRowData finish(Open open, @Nullable Open next) {
    Object start = start(open);
    if (open.deleted || (next != null && order.compare(start, start(next)) == 0)) {
      return null;
    }
    List<@Nullable Object> ends = new ArrayList<>(2);
    for (HistoryEvent closer : closers(open, next == null ? null : next.event)) {
      Object at = closer.orderBy() != null ? closer.orderBy() : timeAsBound.apply(closer.time());
      ends.add(order.compare(at, start) > 0 ? at : start);
    }
    if (next != null) {
      ends.add(start(next));
    }
    ends.sort(order);
    if (!ends.isEmpty() && ends.get(0) == null) {
      // With a null for its end, it would pass for the current revision.
      return null;
    }
    GenericRowData row = events.toRevision(open.row);
    row.setField(validFrom, start);
    row.setField(validFrom + 1, ends.isEmpty() ? null : ends.get(0));
    return row;
  }

  /** Whether the revision that an event gave, once shown, says all that the event does. */
  boolean saysAll(RowData revision, HistoryEvent event) {
    return event.change().unavailable().isEmpty()
        && event.transaction() == null
        && (plan.isOrdered() || event.time().equals(revision.getTimestamp(validFrom, 6)));
  }

  private @Nullable Object start(Open open) {
    return open.row.getField(validFrom);
  }

  /** The delete and the truncates between a revision and the next row. */
  private List<HistoryEvent> closers(Open open, @Nullable HistoryEvent next) {
    return Stream.concat(
            Stream.ofNullable(open.delete),
            truncates.stream()
                .filter(cut -> cut.removes(open.event) && (next == null || !cut.removes(next))))
        .toList();
  }
}
