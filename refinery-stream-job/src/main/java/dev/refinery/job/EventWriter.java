package dev.refinery.job;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.lake.write.Target;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Packer;
import dev.refinery.rows.RowFormat;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Writes a keyed Debezium source's table and its tombstones, and warns of values that are missing.
 *
 * <p>Partitions may be read in any order, but a warning depends on the record just before it in its
 * own.
 */
final class EventWriter extends SpoolingWriter {
  private static final long serialVersionUID = 1L;

  /** The kind of an event that comes from the source's own tables. */
  static final RowKind STORED = RowKind.UPDATE_AFTER;

  static final OutputTag<RowData> WARNINGS =
      new OutputTag<>("warnings", InternalTypeInfo.of(Refiner.REJECT_COLUMNS));

  private final SourcePlan plan;
  private final Target table;
  private final Target tombstoneTable;

  private final RowFormat eventFormat;
  private final RowFormat rowFormat;
  private final ValueStateDescriptor<EventEntry> descriptor =
      new ValueStateDescriptor<>("events", EventEntry.TYPE);
  private transient ValueState<EventEntry> state;
  private transient ListState<EventEntry> truncateState;
  private transient IndexedFiles rows;
  private transient IndexedFiles notes;
  private transient RowEvents events;
  private transient EventRules rules;
  private transient List<RowEvent> truncates;

  private EventWriter(
      SourcePlan plan, Target table, Target tombstoneTable, boolean hasBacklog, boolean follow) {
    super(hasBacklog, follow);
    this.plan = plan;
    this.table = table;
    this.tombstoneTable = tombstoneTable;
    eventFormat = new RowFormat(tombstoneTable.columns());
    rowFormat = new RowFormat(table.columns());
  }

  static SingleOutputStreamOperator<RowData> attach(
      DataStream<RowData> events,
      SourcePlan plan,
      Target table,
      Target tombstones,
      boolean hasBacklog,
      boolean follow) {
    return new EventWriter(plan, table, tombstones, hasBacklog, follow)
        .attach(events, new Packer(tombstones.columns(), plan.key(), TRUNCATE), table);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    truncateState =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("truncates", EventEntry.TYPE));
  }

  @Override
  public void open() throws Exception {
    super.open();
    state = getPartitionedState(descriptor);
    rows = open(table);
    notes = open(tombstoneTable);
    events = new RowEvents(plan);
    rules = new EventRules(plan);
    truncates = unpack(savedTruncates());
  }

  @Override
  KeyVersions.@Nullable Position positionOf(Change change) {
    return change.kind() == STORED ? null : unpack(change.row()).position();
  }

  @Override
  void addTruncate(Packed truncate) {
    truncates = EventRules.withTruncate(truncates, unpack(truncate));
  }

  @Override
  void sweep() throws Exception {
    applyToAllKeys(descriptor);

    EventEntry before = savedTruncates();
    truncateState.update(
        List.of(
            new EventEntry(
                KeyEntry.NONE, writeNotes(before, truncates, event -> writesTruncates()))));
  }

  @Override
  protected void apply(List<Change> changes, boolean certainlyNew) throws IOException {
    EventEntry entry =
        Objects.requireNonNullElse(certainlyNew ? null : state.value(), EventEntry.EMPTY);
    List<RowEvent> held = unpack(entry);
    List<RowEvent> added = changes.stream().map(change -> unpack(change.row())).toList();
    List<RowEvent> history = EventRules.sorted(Iterables.concat(held, added));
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
      state.update(ids.isEmpty() ? null : next);
    }
  }

  private void warn(List<RowEvent> history, List<RowEvent> added) {
    List<EventRules.Doubt> doubts = EventRules.doubts(history, truncates);
    if (!doubts.isEmpty()) {
      Set<KeyVersions.Position> fresh =
          added.stream().map(RowEvent::position).collect(Collectors.toSet());
      doubts.stream()
          .filter(doubt -> fresh.contains(doubt.event().position()))
          .forEach(doubt -> output.collect(WARNINGS, new StreamRecord<>(rules.warning(doubt))));
    }
  }

  private long writeRow(long id, @Nullable RowData before, @Nullable RowData after) {
    if (before != null) {
      if (after != null && rowFormat.pack(before).equals(rowFormat.pack(after))) {
        return id;
      }
      rows.delete(id, before);
    }
    emit(before, after);
    return after == null ? KeyEntry.NONE : rows.append(after);
  }

  /** Leaves the tombstones table with the chosen ones of these events, and returns all with ids. */
  private Map<Packed, Long> writeNotes(
      EventEntry before, List<RowEvent> history, Predicate<RowEvent> chosen) {
    Map<Packed, Long> ids = new LinkedHashMap<>();
    for (RowEvent event : history) {
      Packed packed = eventFormat.pack(event.row());
      long id = before.events().getOrDefault(packed, KeyEntry.NONE);
      ids.put(
          packed,
          !chosen.test(event)
              ? KeyEntry.NONE
              : id == KeyEntry.NONE ? notes.append(event.row()) : id);
    }
    before
        .events()
        .forEach(
            (packed, id) -> {
              if (id != KeyEntry.NONE && !id.equals(ids.get(packed))) {
                notes.delete(id, eventFormat.unpack(packed));
              }
            });
    return ids;
  }

  private EventEntry savedTruncates() throws Exception {
    return Streams.stream(truncateState.get()).findFirst().orElse(EventEntry.EMPTY);
  }

  private RowEvent unpack(Packed event) {
    return events.read(eventFormat.unpack(event));
  }

  private List<RowEvent> unpack(EventEntry entry) {
    return entry.events().keySet().stream().map(this::unpack).toList();
  }
}
