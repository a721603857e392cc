package dev.refinery.runtime.window;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.refinery.rows.RowFormat;
import dev.refinery.rows.Varints;
import dev.refinery.rows.sorted.Entry;
import dev.refinery.rows.sorted.PageStore;
import dev.refinery.rows.sorted.SortedEntries;
import java.io.IOException;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;

/**
 * The rows of one partition in order, and the places at which they have changed since their results
 * were right.
 */
final class Partition {
  final SortedEntries rows;
  private final SortedEntries changed;
  private final RowFormat format;

  /** How many rows have results. In a Top-N, those are the first. */
  long shown;

  Partition(PageStore pages, RowFormat format) {
    rows = new SortedEntries(pages);
    changed = new SortedEntries(pages.part(1));
    this.format = format;
  }

  void read(DataInputDeserializer in) throws IOException {
    shown = Varints.read(in);
    rows.read(in);
    changed.read(in);
  }

  void write(DataOutputSerializer out) throws IOException {
    Varints.write(shown, out);
    rows.write(out);
    changed.write(out);
  }

  long size() {
    return rows.size();
  }

  Slot at(long position) {
    return Slot.of(rows.at(position));
  }

  RowData rowOf(Slot slot) {
    return format.unpack(slot.row());
  }

  /** Adds copies of a row, or removes its last ones and hands them to {@code removed}. */
  void change(Slot row, long copies, Consumer<Slot> removed) {
    long had =
        rows.get(row.copy(0).key()) == null
            ? 0
            : rows.positionAfter(row.key()) - rows.positionOf(row.key());
    checkState(had + copies >= 0, "A window's input retracted a row that it never had");
    for (long number = Math.min(had, had + copies);
        number < Math.max(had, had + copies);
        number++) {
      Slot slot = row.copy(number);
      if (copies < 0) {
        removed.accept(Slot.of(requireNonNull(rows.get(slot.key()))));
      }
      rows.put(slot.toEntry().withCopies(copies < 0 ? 0 : 1));
      changed.put(new Entry(slot.key(), 1, Entry.NOTHING, Entry.NOTHING));
    }
  }

  /** In order, where a row has come, or before which one has gone. */
  PrimitiveIterator.OfLong changes() {
    return LongStream.range(0, changed.size())
        .map(index -> rows.positionOf(changed.at(index).key()))
        .iterator();
  }

  void forgetChanges() {
    changed.clear();
  }
}
