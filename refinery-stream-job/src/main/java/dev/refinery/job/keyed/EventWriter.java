package dev.refinery.job.keyed;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;

import com.google.common.collect.Iterables;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.state.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Writes the table and tombstones of a keyed source of change events, and warns of missing values.
 *
 * <p>Partitions may be read in any order, but a warning depends on the record just before it in its
 * own.
 */
public final class EventWriter extends SpoolingWriter<RowEvent> {
  private static final long serialVersionUID = 1L;

  /** The output for its warnings, which are rows of the rejects. */
  public static final int WARNINGS = 1;

  private final SourcePlan plan;
  private final RowFormat rowFormat;
  private transient RowEvents events;
  private transient EventRules rules;
  private transient List<RowEvent> truncates;

  private EventWriter(
      SourcePlan plan,
      TargetTable table,
      TargetTable tombstones,
      boolean hasBootstrap,
      boolean follow) {
    super(plan, table, tombstones, hasBootstrap, follow);
    this.plan = plan;
    rowFormat = new RowFormat(table.columns());
  }

  public static Flow attach(
      Flow events,
      SourcePlan plan,
      TargetTable table,
      TargetTable tombstones,
      boolean hasBootstrap,
      boolean follow) {
    return new EventWriter(plan, table, tombstones, hasBootstrap, follow).attach(events);
  }

  @Override
  protected void open() throws Exception {
    super.open();
    events = new RowEvents(plan);
    rules = new EventRules(plan);
    truncates = unpack(savedTruncates());
  }

  @Override
  protected RowEvent read(GenericRowData event) {
    return events.read(event);
  }

  @Override
  protected void addTruncate(Packed truncate) {
    truncates = EventRules.withTruncate(truncates, unpack(truncate));
  }

  @Override
  protected void sweep() throws Exception {
    applyToAllKeys();

    EventEntry before = savedTruncates();
    truncateStore()
        .set(
            new EventEntry(NO_ROW, writeNotes(before, truncates, event -> writesTruncates())),
            EventEntry.CODEC);
  }

  @Override
  protected void apply(Packed key, Store state, List<Change> changes, boolean certainlyNew) {
    EventEntry entry =
        Objects.requireNonNullElse(
            certainlyNew ? null : state.get(EventEntry.CODEC), EventEntry.EMPTY);
    List<RowEvent> held = unpack(entry);
    List<RowEvent> added = changes.stream().map(change -> unpack(change.row())).toList();
    List<RowEvent> history = rules.settled(EventRules.sorted(Iterables.concat(held, added)));
    // What was stored has had its warnings, and cannot be judged before all of it is here.
    if (changes.isEmpty() || changes.get(0).kind() != STORED) {
      warn(history, added);
      history = rules.needed(history, truncates);
    }
    GenericRowData after = rules.row(history);
    long row = writeRow(entry.row(), rules.row(held), after);
    Map<Packed, Long> ids = writeNotes(entry, history, event -> !rules.isShownBy(after, event));
    EventEntry next = new EventEntry(row, ids);
    if (!next.equals(entry)) {
      state.set(ids.isEmpty() ? null : next, EventEntry.CODEC);
    }
  }

  private void warn(List<RowEvent> history, List<RowEvent> added) {
    List<EventRules.Doubt> doubts = EventRules.doubts(history, truncates);
    if (!doubts.isEmpty()) {
      Set<Position> fresh = added.stream().map(RowEvent::position).collect(Collectors.toSet());
      doubts.stream()
          .filter(doubt -> fresh.contains(doubt.event().position()))
          .forEach(doubt -> context.emit(WARNINGS, rules.warning(doubt)));
    }
  }

  private long writeRow(long id, @Nullable RowData before, @Nullable RowData after) {
    boolean same =
        before != null && after != null && rowFormat.pack(before).equals(rowFormat.pack(after));
    return same ? id : replaceRow(id, before, after);
  }

  /** Leaves the tombstones table with the chosen ones of these events, and returns all with ids. */
  private Map<Packed, Long> writeNotes(
      EventEntry before, List<RowEvent> history, Predicate<RowEvent> chosen) {
    Map<Packed, Long> ids = new LinkedHashMap<>();
    for (RowEvent event : history) {
      Packed packed = eventFormat.pack(event.row());
      long id = before.events().getOrDefault(packed, NO_ROW);
      ids.put(packed, !chosen.test(event) ? NO_ROW : id == NO_ROW ? addNote(event.row()) : id);
    }
    before
        .events()
        .forEach(
            (packed, id) -> {
              if (id != NO_ROW && !id.equals(ids.get(packed))) {
                removeNote(id, eventFormat.unpack(packed));
              }
            });
    return ids;
  }

  private EventEntry savedTruncates() {
    return Objects.requireNonNullElse(truncateStore().get(EventEntry.CODEC), EventEntry.EMPTY);
  }

  private List<RowEvent> unpack(EventEntry entry) {
    return entry.events().keySet().stream().map(this::unpack).toList();
  }
}
