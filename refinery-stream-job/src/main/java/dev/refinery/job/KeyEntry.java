package dev.refinery.job;

import dev.refinery.lake.rows.OpaqueType;
import dev.refinery.lake.write.RowLocation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.runtime.typeutils.BinaryRowDataSerializer;
import org.jspecify.annotations.Nullable;

/** A key's state: its versions, and where its row is stored while it has one. */
record KeyEntry(KeyVersions versions, @Nullable RowLocation stored) {

  static final class Format extends OpaqueType<KeyEntry> {
    private static final long serialVersionUID = 1L;

    private final int arity;

    Format(int arity) {
      super(KeyEntry.class);
      this.arity = arity;
    }

    @Override
    public void write(KeyEntry entry, DataOutputView out) throws IOException {
      out.writeBoolean(entry.stored != null);
      if (entry.stored != null) {
        entry.stored.write(out);
      }
      KeyVersions.Best best = entry.versions.best();
      out.writeBoolean(best != null);
      if (best != null) {
        new BinaryRowDataSerializer(arity).serialize(best.row(), out);
        out.writeBoolean(best.deletes());
        best.position().write(out);
      }
      out.writeInt(entry.versions.marks().size());
      for (KeyVersions.Mark mark : entry.versions.marks()) {
        out.writeInt(mark.partition());
        out.writeLong(mark.firstAtTop());
        out.writeBoolean(mark.tombstone() != null);
        if (mark.tombstone() != null) {
          mark.tombstone().write(out);
        }
      }
    }

    @Override
    public KeyEntry read(DataInputView in) throws IOException {
      RowLocation stored = in.readBoolean() ? RowLocation.read(in) : null;
      KeyVersions.Best best =
          in.readBoolean()
              ? new KeyVersions.Best(
                  new BinaryRowDataSerializer(arity).deserialize(in),
                  in.readBoolean(),
                  KeyVersions.Position.read(in))
              : null;
      List<KeyVersions.Mark> marks = new ArrayList<>(1);
      for (int count = in.readInt(); count > 0; count--) {
        marks.add(
            new KeyVersions.Mark(
                in.readInt(),
                in.readLong(),
                in.readBoolean() ? KeyVersions.Position.read(in) : null));
      }
      return new KeyEntry(new KeyVersions(best, marks), stored);
    }
  }
}
