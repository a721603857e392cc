package dev.refinery.job.keyed;

import dev.refinery.job.raw.Position;
import dev.refinery.lake.write.IndexedFiles;
import dev.refinery.rows.Codec;
import dev.refinery.rows.Packed;
import dev.refinery.rows.Varints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A key's state: its {@link KeyRecords}, and the ids of its rows in the source's table and its
 * tombstones.
 *
 * @param schema the id of the table's schema in which {@code best} is packed. The source may have
 *     gained columns since.
 */
record KeyEntry(
    int schema, Packed best, boolean deletes, List<KeyRecords.Mark> marks, long row, long note) {
  static final Codec<KeyEntry> CODEC = new Format();

  private static final class Format implements Codec<KeyEntry> {
    private static final long serialVersionUID = 1L;

    @Override
    public void write(KeyEntry entry, DataOutputView out) throws IOException {
      Varints.write(entry.schema, out);
      Packed.TYPE.write(entry.best, out);
      out.writeBoolean(entry.deletes);
      Varints.write(entry.marks.size(), out);
      for (KeyRecords.Mark mark : entry.marks) {
        Varints.write(mark.partition(), out);
        Varints.write(mark.firstAtTop(), out);
        out.writeBoolean(mark.tombstone() != null);
        if (mark.tombstone() != null) {
          mark.tombstone().write(out);
        }
      }
      Varints.write(entry.row - IndexedFiles.NO_ROW, out);
      Varints.write(entry.note - IndexedFiles.NO_ROW, out);
    }

    @Override
    public KeyEntry read(DataInputView in) throws IOException {
      int schema = (int) Varints.read(in);
      Packed best = Packed.TYPE.read(in);
      boolean deletes = in.readBoolean();
      List<KeyRecords.Mark> marks = new ArrayList<>(1);
      for (long count = Varints.read(in); count > 0; count--) {
        marks.add(
            new KeyRecords.Mark(
                (int) Varints.read(in),
                Varints.read(in),
                in.readBoolean() ? Position.read(in) : null));
      }
      return new KeyEntry(
          schema,
          best,
          deletes,
          marks,
          Varints.read(in) + IndexedFiles.NO_ROW,
          Varints.read(in) + IndexedFiles.NO_ROW);
    }
  }
}
