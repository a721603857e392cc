package dev.refinery.rows;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.RowKind;

/** A row that comes or goes, packed, with its key. */
public record Change(Packed key, Packed row, RowKind kind) {
  /** 1 for a row that comes, -1 for one that goes. */
  public int sign() {
    return kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER ? 1 : -1;
  }

  public void write(DataOutputSerializer out) throws IOException {
    Packed.TYPE.write(key, out);
    Packed.TYPE.write(row, out);
    out.writeByte(kind.toByteValue());
  }

  public static Change read(DataInputDeserializer in) throws IOException {
    return new Change(
        Packed.TYPE.read(in), Packed.TYPE.read(in), RowKind.fromByteValue(in.readByte()));
  }

  static void skip(DataInputDeserializer in) throws IOException {
    in.skipBytesToRead((int) Varints.read(in));
    in.skipBytesToRead((int) Varints.read(in) + 1);
  }
}
