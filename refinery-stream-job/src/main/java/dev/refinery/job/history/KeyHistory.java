package dev.refinery.job.history;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;
import static java.util.Objects.requireNonNull;

import dev.refinery.job.history.HistoryEvent.Kind;
import dev.refinery.job.history.HistoryRules.Open;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the histories of a writer's keys. An event goes to its place among those of its key, and
 * revisions are worked out again from the one before it, until one comes out as it was.
 */
final class KeyHistory {
  /** The two tables. An id is {@code NO_ROW} where there is no row. */
  interface Tables {
    /** Changes, adds or removes a revision, and returns the new one's id. */
    long replaceRow(long id, @Nullable RowData before, @Nullable RowData after);

    long addNote(RowData event);

    void removeNote(long id, RowData event);
  }

  private final StoredTree.Store<HistoryEntry> store;
  private final Tables tables;
  private final List<HistoryEvent> truncates;
  private final HistoryRules rules;
  private final HistoryEvents events;
  private final RowFormat format;
  private final Comparator<@Nullable Object> levels;
  private final Comparator<HistoryEntry> order;
  private final boolean forgetsRepeats;

  /** The store has the entries of the current key. The caller may add to {@code truncates}. */
  KeyHistory(
      HistoryPlan plan,
      StoredTree.Store<HistoryEntry> store,
      Tables tables,
      List<HistoryEvent> truncates) {
    this.store = store;
    this.tables = tables;
    this.truncates = truncates;
    rules = new HistoryRules(plan, truncates);
    events = new HistoryEvents(plan);
    format = new RowFormat(plan.columns());
    levels = plan.source().orderOfValues();
    Comparator<HistoryEntry> byLevel = (a, b) -> levels.compare(a.level(), b.level());
    order = byLevel.thenComparing(entry -> entry.event().position());
    forgetsRepeats = plan.isOrdered() && !plan.source().hasEvents();
  }

  /** Applies any new truncates, and events that follow the others of their partition. */
  HistoryHead apply(HistoryHead head, List<HistoryEvent> added) {
    StoredTree<HistoryEntry> tree = new StoredTree<>(store, order, head.top());
    if (head.truncates() < truncates.size()) {
      boolean afterAll =
          truncates.subList(head.truncates(), truncates.size()).stream()
              .allMatch(cut -> cut.position().maxTimestamp() > head.newest());
      settle(tree, afterAll ? revisionBefore(tree, null) : null, false);
    }
    Map<Integer, Object> highest = new HashMap<>(head.highest());
    Set<Integer> deleted = new HashSet<>(head.deleted());
    long newest = head.newest();
    List<HistoryEntry> fresh = new ArrayList<>();
    for (HistoryEvent event : added) {
      int partition = event.position().partition();
      if (deleted.remove(partition)
          && event.kind() == Kind.CREATED_ROW
          && levels.compare(highest.get(partition), event.orderBy()) >= 0) {
        settleAll(tree, fresh);
        makeRoomFor(tree, event);
        highest.remove(partition);
      }
      if (event.kind() == Kind.DELETE) {
        deleted.add(partition);
      }
      if (event.orderBy() != null) {
        highest.merge(partition, event.orderBy(), BinaryOperator.maxBy(levels));
      }
      newest = Math.max(newest, event.position().maxTimestamp());
      Object level = event.kind() == Kind.DELETE ? highest.get(partition) : event.orderBy();
      insert(tree, level, event).ifPresent(fresh::add);
    }
    settleAll(tree, fresh);
    return new HistoryHead(tree.flush(), truncates.size(), newest, highest, deleted);
  }

  /** Works the revisions out around new entries, and empties the list. */
  private void settleAll(StoredTree<HistoryEntry> tree, List<HistoryEntry> fresh) {
    fresh.sort(order);
    HistoryEntry reached = null;
    for (HistoryEntry entry : fresh) {
      if (reached == null || order.compare(entry, reached) > 0) {
        reached = settle(tree, revisionBefore(tree, entry), true);
      }
    }
    fresh.clear();
  }

  /**
   * For a key that is created again, takes out its partition's rows of the same or a higher level,
   * as revisions cannot overlap. The deletes that had those levels fall to the rows that are left.
   */
  private void makeRoomFor(StoredTree<HistoryEntry> tree, HistoryEvent created) {
    List<HistoryEntry> above = new ArrayList<>();
    for (HistoryEntry entry = tree.before(null);
        entry != null && levels.compare(entry.level(), created.orderBy()) >= 0;
        entry = tree.before(entry)) {
      if (entry.event().position().partition() == created.position().partition()) {
        above.add(entry);
      }
    }
    above.forEach(entry -> remove(tree, entry));
    List<HistoryEntry> touched = new ArrayList<>(above);
    for (HistoryEntry entry : above) {
      if (entry.event().kind() == Kind.DELETE) {
        insert(tree, highestBefore(tree, entry), entry.event()).ifPresent(touched::add);
      }
    }
    touched.stream()
        .min(order)
        .ifPresent(lowest -> settle(tree, revisionBefore(tree, lowest), false));
  }

  /** The highest level of the rows that came before a delete in its partition. */
  private static @Nullable Object highestBefore(
      StoredTree<HistoryEntry> tree, HistoryEntry delete) {
    for (HistoryEntry lower = tree.before(delete);
        lower != null && lower.level() != null;
        lower = tree.before(lower)) {
      if (lower.event().kind() != Kind.DELETE
          && delete.event().change().follows(lower.event().change())) {
        return lower.level();
      }
    }
    return null;
  }

  private Optional<HistoryEntry> insert(
      StoredTree<HistoryEntry> tree, @Nullable Object level, HistoryEvent event) {
    boolean shown = event.kind() == Kind.SHOWN_ROW;
    HistoryEntry entry =
        new HistoryEntry(
            level,
            shown || event.kind() == Kind.CREATED_ROW ? events.asRow(event) : event,
            null,
            NO_ROW,
            NO_ROW);
    HistoryEntry known = tree.find(entry);
    if (known != null) {
      if (shown) {
        return Optional.empty();
      }
      remove(tree, known);
    }
    // Or a file that is delivered again every day would grow the state for ever.
    HistoryEntry lower = forgetsRepeats ? tree.before(entry) : null;
    if (lower != null && isRepeatedBy(lower, entry)) {
      remove(tree, lower);
    }
    tree.put(entry);
    return Optional.of(entry);
  }

  private boolean isRepeatedBy(HistoryEntry lower, HistoryEntry entry) {
    return lower.event().kind() != Kind.DELETE
        && entry.event().kind() != Kind.DELETE
        && lower.event().position().partition() == entry.event().position().partition()
        && levels.compare(lower.level(), entry.level()) == 0;
  }

  private void remove(StoredTree<HistoryEntry> tree, HistoryEntry entry) {
    tables.replaceRow(entry.row(), shownBy(entry), null);
    if (entry.note() != NO_ROW) {
      tables.removeNote(entry.note(), entry.event().row());
    }
    tree.remove(entry);
  }

  private static @Nullable HistoryEntry revisionBefore(
      StoredTree<HistoryEntry> tree, @Nullable HistoryEntry entry) {
    HistoryEntry lower = tree.before(entry);
    while (lower != null && lower.revision() == null) {
      lower = tree.before(lower);
    }
    return lower;
  }

  /**
   * Works revisions out from {@code first}, whose beginning still holds, or from the lowest entry.
   *
   * @return the last entry that it looked at
   */
  private @Nullable HistoryEntry settle(
      StoredTree<HistoryEntry> tree, @Nullable HistoryEntry first, boolean untilUnchanged) {
    HistoryEntry owner = first;
    Open open = first == null ? null : reopen(first);
    HistoryEntry last = first;
    for (HistoryEntry entry = tree.after(first); entry != null; entry = tree.after(entry)) {
      last = entry;
      if (open != null && rules.isDisplaced(entry.event(), open)) {
        write(tree, entry, null, null);
      } else if (entry.event().kind() == Kind.DELETE) {
        open = open == null ? null : rules.withDelete(open, entry.event());
        write(tree, entry, null, null);
      } else {
        Open next = rules.begin(entry.event(), open);
        if (open != null) {
          write(tree, requireNonNull(owner), open.row(), rules.finish(open, next));
        }
        if (untilUnchanged
            && entry.revision() != null
            && format.pack(reopen(entry).row()).equals(format.pack(next.row()))) {
          return entry;
        }
        owner = entry;
        open = next;
      }
    }
    if (open != null) {
      write(tree, requireNonNull(owner), open.row(), rules.finish(open, null));
    }
    return last;
  }

  private Open reopen(HistoryEntry entry) {
    return rules.resume(entry.event(), format.unpack(requireNonNull(entry.revision())));
  }

  /** Leaves the entry with what it has {@code begun}, and the tables with what is {@code shown}. */
  private void write(
      StoredTree<HistoryEntry> tree,
      HistoryEntry entry,
      @Nullable RowData begun,
      @Nullable RowData shown) {
    Packed revision = begun == null ? null : format.pack(shown == null ? begun : shown);
    long row = entry.row();
    if (shown == null || row == NO_ROW || !Objects.equals(revision, entry.revision())) {
      row = tables.replaceRow(row, shownBy(entry), shown);
    }
    long note = entry.note();
    if (shown == null || !rules.saysAll(shown, entry.event())) {
      note = note == NO_ROW ? tables.addNote(entry.event().row()) : note;
    } else if (note != NO_ROW) {
      tables.removeNote(note, entry.event().row());
      note = NO_ROW;
    }
    if (row != entry.row() || note != entry.note() || !Objects.equals(revision, entry.revision())) {
      tree.put(new HistoryEntry(entry.level(), entry.event(), revision, row, note));
    }
  }

  private @Nullable RowData shownBy(HistoryEntry entry) {
    return entry.row() == NO_ROW ? null : format.unpack(requireNonNull(entry.revision()));
  }
}
