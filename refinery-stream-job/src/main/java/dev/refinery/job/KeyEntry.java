package dev.refinery.job;

import dev.refinery.lake.rows.OpaqueType;
import dev.refinery.lake.write.RowLocation;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.jspecify.annotations.Nullable;

/** A key's state: its versions, and where its rows are in the source's table and its tombstones. */
record KeyEntry(KeyVersions versions, @Nullable RowLocation row, @Nullable RowLocation note) {

  static final class Format extends OpaqueType<KeyEntry> {
    private static final long serialVersionUID = 1L;

    private final BinaryRowDataSerializer rows;

    Format(int arity) {
      super(KeyEntry.class);
      rows = new BinaryRowDataSerializer(arity);
    }

    @Override
    public void write(KeyEntry entry, DataOutputView out) throws IOException {
      KeyVersions.Best best = entry.versions.best();
      rows.serialize(best.row(), out);
      out.writeBoolean(best.deletes());
      best.position().write(out);
      out.writeInt(entry.versions.marks().size());
      for (KeyVersions.Mark mark : entry.versions.marks()) {
        out.writeInt(mark.partition());
        out.writeLong(mark.firstAtTop());
        out.writeBoolean(mark.tombstone() != null);
        if (mark.tombstone() != null) {
          mark.tombstone().write(out);
        }
      }
      write(entry.row, out);
      write(entry.note, out);
    }

    private static void write(@Nullable RowLocation location, DataOutput out) throws IOException {
      out.writeBoolean(location != null);
      if (location != null) {
        location.write(out);
      }
    }

    @Override
    public KeyEntry read(DataInputView in) throws IOException {
      var best =
          new KeyVersions.Best(
              rows.deserialize(in), in.readBoolean(), KeyVersions.Position.read(in));
      List<KeyVersions.Mark> marks = new ArrayList<>(1);
      for (int count = in.readInt(); count > 0; count--) {
        marks.add(
            new KeyVersions.Mark(
                in.readInt(),
                in.readLong(),
                in.readBoolean() ? KeyVersions.Position.read(in) : null));
      }
      return new KeyEntry(new KeyVersions(best, marks), readLocation(in), readLocation(in));
    }

    private static @Nullable RowLocation readLocation(DataInput in) throws IOException {
      return in.readBoolean() ? RowLocation.read(in) : null;
    }
  }
}
