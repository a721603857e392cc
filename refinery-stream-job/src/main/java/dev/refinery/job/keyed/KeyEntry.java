package dev.refinery.job.keyed;

import static dev.refinery.lake.write.IndexedFiles.NO_ROW;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.rows.OpaqueType;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;

/** A key's state: its records, and the ids of its rows in the source's table and its tombstones. */
record KeyEntry(KeyRecords records, long row, long note) {
  static final class Format extends OpaqueType<KeyEntry> {
    private static final long serialVersionUID = 1L;

    private final RowFormat rows;
    private final int firstPosition;

    Format(SourcePlan source) {
      super(KeyEntry.class);
      rows = new RowFormat(source.columns());
      firstPosition = source.dataColumns().getFieldCount();
    }

    @Override
    public void write(KeyEntry entry, DataOutputView out) throws IOException {
      KeyRecords.Best best = entry.records.best();
      Packed.TYPE.write(best.packed(), out);
      out.writeBoolean(best.deletes());
      Varints.write(entry.records.marks().size(), out);
      for (KeyRecords.Mark mark : entry.records.marks()) {
        Varints.write(mark.partition(), out);
        Varints.write(mark.firstAtTop(), out);
        out.writeBoolean(mark.tombstone() != null);
        if (mark.tombstone() != null) {
          mark.tombstone().write(out);
        }
      }
      Varints.write(entry.row - NO_ROW, out);
      Varints.write(entry.note - NO_ROW, out);
    }

    @Override
    public KeyEntry read(DataInputView in) throws IOException {
      Packed packed = Packed.TYPE.read(in);
      RowData row = rows.unpack(packed);
      var best =
          new KeyRecords.Best(row, packed, in.readBoolean(), Position.of(row, firstPosition));
      List<KeyRecords.Mark> marks = new ArrayList<>(1);
      for (long count = Varints.read(in); count > 0; count--) {
        marks.add(
            new KeyRecords.Mark(
                (int) Varints.read(in),
                Varints.read(in),
                in.readBoolean() ? Position.read(in) : null));
      }
      return new KeyEntry(
          new KeyRecords(best, marks), Varints.read(in) + NO_ROW, Varints.read(in) + NO_ROW);
    }
  }
}
