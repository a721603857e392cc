package dev.refinery.job.keyed;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.job.keyed.RowEvent.Kind;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.model.PositionColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** What the events of one key mean. Every list of them here is in the order of their positions. */
public final class EventRules {
  /** The rule of a warning about a value that neither a record nor the table has. */
  public static final String UNAVAILABLE = "unavailable";

  private static final String NOT_SENT = "the database did not send the unchanged value of ";

  private final SourcePlan plan;
  private final RowEvents events;
  private final Comparator<RowEvent> order;

  /** An event whose row may not have the database's value, and why. */
  public record Doubt(RowEvent event, String message) {}

  public EventRules(SourcePlan plan) {
    this.plan = plan;
    events = new RowEvents(plan);
    order = Comparator.comparing(RowEvent::row, plan.order());
  }

  /** One for each position. A table's row, whose gaps are filled, yields to the event behind it. */
  public static List<RowEvent> sorted(Iterable<RowEvent> events) {
    Map<Position, RowEvent> sorted = new TreeMap<>();
    for (RowEvent event : events) {
      sorted.merge(event.position(), event, (known, again) -> known.isWhole() ? again : known);
    }
    return List.copyOf(sorted.values());
  }

  /**
   * Turns creates into plain rows or rejects, and makes final each delete that one follows in its
   * partition. That is settled at once, since the events between the two may not be kept.
   */
  public List<RowEvent> settled(List<RowEvent> history) {
    List<RowEvent> settled = new ArrayList<>(history.size());
    Map<Integer, Integer> last = new HashMap<>();
    for (RowEvent event : history) {
      RowEvent plain = event;
      if (event.kind() == Kind.CREATE || event.kind() == Kind.REJECTED_CREATE) {
        plain = events.as(event.kind() == Kind.CREATE ? Kind.ROW : Kind.REJECTED, event);
        Integer before = last.get(event.partition());
        if (before != null && settled.get(before).kind() == Kind.DELETE) {
          settled.set(before, events.as(Kind.FINAL_DELETE, settled.get(before)));
        }
      }
      if (plain.kind() != Kind.REJECTED) {
        last.put(event.partition(), settled.size());
      }
      settled.add(plain);
    }
    return settled;
  }

  /**
   * The key's row by the events that no truncate removes, or null while it is deleted. A column
   * that the winner lacks comes from the highest record that has it, since the last delete.
   */
  public @Nullable GenericRowData row(List<RowEvent> history) {
    Map<Integer, RowEvent> highest = new HashMap<>();
    List<RowEvent> sinceDelete = new ArrayList<>();
    RowEvent winner = null;
    RowEvent level = null;
    for (RowEvent event : sinceFinalDelete(history)) {
      if (event.kind() == Kind.REJECTED) {
        continue;
      }
      RowEvent top = highest.merge(event.partition(), event, BinaryOperator.maxBy(order));
      if (event.kind() == Kind.ROW) {
        sinceDelete.add(event);
      } else if (event.kind() == Kind.DELETE) {
        sinceDelete.clear();
      } else {
        continue;
      }
      RowEvent orderedAs = event.kind() == Kind.DELETE ? top : event;
      if (level == null || order.compare(orderedAs, level) >= 0) {
        winner = event;
        level = orderedAs;
      }
    }
    if (winner == null || winner.kind() == Kind.DELETE) {
      return null;
    }
    GenericRowData row = events.tableRow(winner);
    for (String column : winner.unavailable()) {
      int index = events.indexOf(column);
      sinceDelete.stream()
          .filter(event -> index >= 0 && !event.unavailable().contains(column))
          .max(order.thenComparing(RowEvent::position))
          .ifPresent(giver -> row.setField(index, giver.row().getField(index)));
    }
    return plan.meetsDeleteWhen(row) ? null : row;
  }

  private static List<RowEvent> sinceFinalDelete(List<RowEvent> history) {
    int from = history.size();
    while (from > 0 && history.get(from - 1).kind() != Kind.FINAL_DELETE) {
      from--;
    }
    return history.subList(from, history.size());
  }

  /**
   * The events that lack a value and follow no row of their key, or a rejected change that had the
   * value. Only their own partition counts: another may be read at any later time, and a warning
   * cannot be taken back.
   */
  public static List<Doubt> doubts(List<RowEvent> history, List<RowEvent> truncates) {
    List<Doubt> doubts = new ArrayList<>(0);
    Map<Integer, RowEvent> last = new HashMap<>();
    List<RowEvent> rejected = new ArrayList<>(0);
    for (RowEvent event : history) {
      if (event.kind() == Kind.REJECTED) {
        rejected.add(event);
        continue;
      }
      RowEvent before = last.put(event.partition(), event);
      if (event.unavailable().isEmpty()) {
        continue;
      }
      if (before == null
          || before.isDelete()
          || truncates.stream().anyMatch(cut -> cut.follows(before) && event.follows(cut))) {
        doubts.add(new Doubt(event, explain(event.unavailable())));
      } else if (!rejected.isEmpty()) {
        afterRejects(event, rejected.stream().filter(each -> each.follows(before)).toList())
            .ifPresent(doubts::add);
      }
    }
    return doubts;
  }

  private static Optional<Doubt> afterRejects(RowEvent event, List<RowEvent> rejected) {
    List<String> stale =
        event.unavailable().stream()
            .filter(
                column -> rejected.stream().anyMatch(each -> !each.unavailable().contains(column)))
            .toList();
    return stale.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Doubt(
                event,
                NOT_SENT
                    + String.join(", ", stale)
                    + ", and a rejected change of that key may have set it, so the row keeps an"
                    + " older value. PostgreSQL sends every value with REPLICA IDENTITY FULL"));
  }

  /** A row of the audit table. */
  public RowData warning(Doubt doubt) {
    Stream<Object> texts =
        Stream.of(plan.name(), UNAVAILABLE, "warn", doubt.message()).map(StringData::fromString);
    int first = plan.dataColumns().getFieldCount();
    Stream<Object> position =
        IntStream.range(first, first + PositionColumns.ALL.size())
            .mapToObj(doubt.event().row()::getField);
    return GenericRowData.of(Stream.concat(texts, position).toArray());
  }

  /** Whether a row of the audit table is such a warning, and not one of a rule of that name. */
  public static boolean isWarning(RowData reject) {
    return reject.getString(1).toString().equals(UNAVAILABLE)
        && reject.getString(3).toString().startsWith(NOT_SENT);
  }

  public static String explain(List<String> unavailable) {
    return NOT_SENT
        + String.join(", ", unavailable)
        + ", and its partition has no earlier row of that key to keep it from."
        + " PostgreSQL sends every value with REPLICA IDENTITY FULL";
  }

  /**
   * The events that may yet matter, whatever comes later in any partition. Usually that is one, or
   * two if the newer lacks a value.
   */
  List<RowEvent> needed(List<RowEvent> history, List<RowEvent> truncates) {
    List<RowEvent> kept = new ArrayList<>(2);
    Set<Integer> partitions = new HashSet<>();
    for (RowEvent event : Lists.reverse(history)) {
      if (event.kind() == Kind.REJECTED) {
        if (!partitions.contains(event.partition()) && mayCastDoubt(event, kept, truncates)) {
          kept.add(event);
        }
        continue;
      }
      boolean isLast = partitions.add(event.partition());
      if (truncates.stream().noneMatch(truncate -> truncate.removes(event))) {
        List<RowEvent> later =
            kept.stream()
                .filter(other -> other.kind() != Kind.REJECTED && other.outlasts(event))
                .toList();
        if (later.stream().noneMatch(other -> other.kind() == Kind.FINAL_DELETE)) {
          kept.addAll(event.isDelete() ? neededOfDelete(event, later) : neededOfRow(event, later));
        }
      } else if (isLast && truncates.stream().noneMatch(truncate -> truncate.follows(event))) {
        // Whether the next event gets a warning must not depend on when that truncate was read.
        kept.add(events.spent(event, false));
      }
    }
    return Lists.reverse(kept);
  }

  /** For a rejected change that only others like it follow. */
  private static boolean mayCastDoubt(
      RowEvent rejected, List<RowEvent> kept, List<RowEvent> truncates) {
    return truncates.stream().noneMatch(truncate -> truncate.follows(rejected))
        && !replace(kept.stream().filter(other -> other.follows(rejected)).toList(), rejected);
  }

  private List<RowEvent> neededOfRow(RowEvent row, List<RowEvent> later) {
    List<RowEvent> higher = later.stream().filter(other -> order.compare(other, row) >= 0).toList();
    if (later.stream().anyMatch(RowEvent::isDelete)) {
      // The delete takes its order_by.
      return higher.isEmpty() ? List.of(events.spent(row, true)) : List.of();
    }
    return replace(higher, row) ? List.of() : List.of(row);
  }

  /** Under order_by, a delete goes on hiding the values of higher rows in other partitions. */
  private List<RowEvent> neededOfDelete(RowEvent delete, List<RowEvent> later) {
    boolean needless =
        plan.source().orderBy() == null
            ? replace(later, delete)
            : later.stream()
                .anyMatch(other -> other.isDelete() && order.compare(other, delete) >= 0);
    return needless && delete.kind() != Kind.FINAL_DELETE ? List.of() : List.of(delete);
  }

  /** Whether there are others, and they have between them every column that the event has. */
  private static boolean replace(List<RowEvent> others, RowEvent event) {
    return !others.isEmpty()
        && others.get(0).unavailable().stream()
            .filter(
                column -> others.stream().allMatch(other -> other.unavailable().contains(column)))
            .allMatch(event.unavailable()::contains);
  }

  /** The truncates that may yet matter, with one more. */
  static List<RowEvent> withTruncate(List<RowEvent> truncates, RowEvent added) {
    List<RowEvent> all = sorted(Iterables.concat(truncates, List.of(added)));
    return all.stream()
        .filter(each -> all.stream().noneMatch(other -> other.outlasts(each)))
        .toList();
  }

  /** Whether the source's table, which has this row for the key, says all that the event does. */
  boolean isShownBy(@Nullable RowData row, RowEvent event) {
    return row != null
        && event.isWhole()
        && event.position().equals(Position.of(row, plan.dataColumns().getFieldCount()));
  }
}
