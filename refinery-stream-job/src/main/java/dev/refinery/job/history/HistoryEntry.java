package dev.refinery.job.history;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;

import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.rows.Codec;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.Varints;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * An event in the state of its key. Entries are sorted by level, then by position.
 *
 * @param level its {@code order_by}; a delete takes the highest that its partition has had
 * @param revision the history's row that it gives, shown or not; null for a delete, and for a row
 *     that a truncate has put out of the history
 * @param row the id of that row in the history's table
 * @param note the event's id in the companion table
 */
record HistoryEntry(
    @Nullable Object level, HistoryEvent event, @Nullable Packed revision, long row, long note) {

  /** A node of a key's {@link StoredTree}. */
  static final class Format implements Codec<StoredTree.Node<HistoryEntry>> {
    private static final long serialVersionUID = 1L;

    private final HistoryEvents events;
    private final RowFormat eventFormat;
    private final RowFormat levelFormat;

    Format(HistoryPlan plan) {
      events = new HistoryEvents(plan);
      eventFormat = new RowFormat(plan.eventColumns());
      levelFormat = new RowFormat(RowType.of(plan.boundType()));
    }

    @Override
    public void write(StoredTree.Node<HistoryEntry> node, DataOutputView out) throws IOException {
      HistoryEntry entry = node.value();
      Packed.TYPE.write(levelFormat.pack(GenericRowData.of(entry.level)), out);
      Packed.TYPE.write(eventFormat.pack(entry.event.row()), out);
      out.writeBoolean(entry.revision != null);
      if (entry.revision != null) {
        Packed.TYPE.write(entry.revision, out);
      }
      Varints.write(entry.row - NO_ROW, out);
      Varints.write(entry.note - NO_ROW, out);
      Varints.write(node.left(), out);
      Varints.write(node.right(), out);
    }

    @Override
    public StoredTree.Node<HistoryEntry> read(DataInputView in) throws IOException {
      HistoryEntry entry =
          new HistoryEntry(
              levelFormat.unpack(Packed.TYPE.read(in)).getField(0),
              events.read(eventFormat.unpack(Packed.TYPE.read(in))),
              in.readBoolean() ? Packed.TYPE.read(in) : null,
              Varints.read(in) + NO_ROW,
              Varints.read(in) + NO_ROW);
      return new StoredTree.Node<>(entry, Varints.read(in), Varints.read(in));
    }
  }
}
