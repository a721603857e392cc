package dev.refinery.job.history;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import dev.refinery.job.history.HistoryEvent.Kind;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.raw.Position;
import dev.refinery.rows.RowValues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * A key's revisions, worked out the plain way: from all its events and all truncates at once. It
 * shares no rule with {@link KeyHistory}, so that each checks the other.
 */
public final class WholeHistory {
  private record Ranked(@Nullable Object level, HistoryEvent event) {}

  /** A row, with the deletes and truncates between it and the next. */
  private record Stretch(HistoryEvent event, List<HistoryEvent> closers) {}

  private final HistoryPlan plan;
  private final HistoryEvents events;
  private final Comparator<@Nullable Object> order;
  private final Function<TimestampData, @Nullable Object> timeAsBound;
  private final List<String> dataColumns;
  private final int validFrom;

  public WholeHistory(HistoryPlan plan) {
    this.plan = plan;
    events = new HistoryEvents(plan);
    order = plan.source().orderOfValues();
    timeAsBound = plan.timeAsBound();
    dataColumns = plan.source().dataColumns().getFieldNames();
    validFrom = plan.source().columns().getFieldCount();
  }

  public List<RowData> revisions(List<HistoryEvent> ofKey, List<HistoryEvent> truncates) {
    List<Stretch> stretches = stretches(ranked(ofKey), truncates);
    List<GenericRowData> rows = filled(stretches);
    List<@Nullable Object> starts = starts(stretches, rows);
    List<RowData> revisions = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      Object start = starts.get(i);
      boolean isLast = i + 1 == rows.size();
      boolean ended = !isLast;
      Object end = isLast ? null : starts.get(i + 1);
      boolean replaced = !isLast && order.compare(start, end) == 0;
      for (HistoryEvent closer : stretches.get(i).closers) {
        Object at = closer.orderBy() == null ? timeAsBound.apply(closer.time()) : closer.orderBy();
        at = order.compare(at, start) < 0 ? start : at;
        end = !ended || order.compare(at, end) < 0 ? at : end;
        ended = true;
      }
      if (!replaced && !isDeleted(stretches.get(i), rows.get(i)) && (!ended || end != null)) {
        rows.get(i).setField(validFrom, start);
        rows.get(i).setField(validFrom + 1, end);
        revisions.add(rows.get(i));
      }
    }
    return revisions;
  }

  private List<HistoryEvent> ranked(List<HistoryEvent> ofKey) {
    Multiset<Position> positions =
        HashMultiset.create(Lists.transform(ofKey, HistoryEvent::position));
    Map<Integer, @Nullable Object> highest = new HashMap<>();
    List<Ranked> ranked = new ArrayList<>();
    for (HistoryEvent event : withoutEarlierLives(ofKey)) {
      int partition = event.position().partition();
      if (order.compare(event.orderBy(), highest.get(partition)) > 0) {
        highest.put(partition, event.orderBy());
      }
      if (event.kind() == Kind.DELETE) {
        ranked.add(new Ranked(highest.get(partition), event));
      } else if (event.kind() != Kind.SHOWN_ROW || positions.count(event.position()) == 1) {
        ranked.add(new Ranked(event.orderBy(), event));
      }
    }
    // The sort is stable, so position settles ties.
    ranked.sort((a, b) -> order.compare(a.level, b.level));
    return Lists.transform(ranked, Ranked::event);
  }

  /** In the order of their positions, less the rows whose place a key's next life has taken. */
  private List<HistoryEvent> withoutEarlierLives(List<HistoryEvent> ofKey) {
    List<HistoryEvent> kept = new ArrayList<>();
    Map<Integer, Kind> last = new HashMap<>();
    for (HistoryEvent event :
        ofKey.stream().sorted(Comparator.comparing(HistoryEvent::position)).toList()) {
      int partition = event.position().partition();
      if (last.put(partition, event.kind()) == Kind.DELETE && event.kind() == Kind.CREATED_ROW) {
        kept.removeIf(
            earlier ->
                earlier.position().partition() == partition
                    && earlier.kind() != Kind.DELETE
                    && order.compare(earlier.orderBy(), event.orderBy()) >= 0);
      }
      kept.add(event);
    }
    return kept;
  }

  private List<Stretch> stretches(List<HistoryEvent> ranked, List<HistoryEvent> truncates) {
    List<Stretch> stretches = new ArrayList<>();
    Set<HistoryEvent> removingLast = Set.of();
    for (HistoryEvent event : ranked) {
      Set<HistoryEvent> removing = Sets.newIdentityHashSet();
      truncates.stream().filter(cut -> cut.removes(event)).forEach(removing::add);
      Stretch last = stretches.isEmpty() ? null : stretches.get(stretches.size() - 1);
      if (last != null && !removingLast.containsAll(removing)) {
        continue;
      }
      if (event.kind() != Kind.DELETE) {
        if (last != null) {
          last.closers.addAll(Sets.difference(removingLast, removing));
        }
        stretches.add(new Stretch(event, new ArrayList<>()));
        removingLast = removing;
      } else if (last != null
          && last.closers.isEmpty()
          && (event.position().compareTo(last.event.position()) > 0
              || order.compare(event.orderBy(), last.event.orderBy()) > 0)) {
        last.closers.add(event);
      }
    }
    if (!stretches.isEmpty()) {
      stretches.get(stretches.size() - 1).closers.addAll(removingLast);
    }
    return stretches;
  }

  private List<GenericRowData> filled(List<Stretch> stretches) {
    List<GenericRowData> rows = new ArrayList<>();
    GenericRowData kept = null;
    for (Stretch stretch : stretches) {
      GenericRowData row = events.toRevision(stretch.event.row());
      for (String column : stretch.event.change().unavailable()) {
        int index = dataColumns.indexOf(column);
        if (kept != null && index >= 0) {
          row.setField(index, kept.getField(index));
        }
      }
      rows.add(row);
      kept = stretch.closers.isEmpty() ? row : null;
    }
    return rows;
  }

  private List<@Nullable Object> starts(List<Stretch> stretches, List<GenericRowData> rows) {
    List<@Nullable Object> starts = new ArrayList<>();
    if (plan.isOrdered()) {
      stretches.forEach(stretch -> starts.add(stretch.event.orderBy()));
      return starts;
    }
    long start = Long.MIN_VALUE;
    for (int i = 0; i < rows.size(); i++) {
      HistoryEvent event = stretches.get(i).event;
      boolean sameRevision =
          i > 0
              && event.sharesTransactionWith(stretches.get(i - 1).event)
              && stretches.get(i - 1).closers.isEmpty()
              && !isDeleted(stretches.get(i - 1), rows.get(i - 1))
              && !isDeleted(stretches.get(i), rows.get(i));
      if (!sameRevision) {
        start = Math.max(RowValues.toMicros(event.time()), LongMath.saturatedAdd(start, 1));
      }
      starts.add(RowValues.fromMicros(start));
    }
    return starts;
  }

  private boolean isDeleted(Stretch stretch, RowData row) {
    return stretch.event.kind() == Kind.DELETED_ROW
        || (plan.source().hasEvents() && plan.source().meetsDeleteWhen(row));
  }
}
