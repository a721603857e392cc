package dev.refinery.rows;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A row that comes or goes, packed, with its key. */
public record Change(Packed key, Packed row, RowKind kind) {
  static final OpaqueType<Change> TYPE = new Format();

  /** Packs a changelog, and sends each change to the subtask that has its key. */
  public static KeyedStream<Change, Packed> byKey(
      DataStream<RowData> changelog, RowType columns, RowKey key, String table) {
    RowFormat format = new RowFormat(columns);
    return changelog
        .map(row -> new Change(key.getKey(row), format.pack(row), row.getRowKind()), TYPE)
        .name("Pack " + table)
        .uid(table + "/pack")
        .setParallelism(changelog.getParallelism())
        .keyBy(Change::key, Packed.TYPE);
  }

  /** 1 for a row that comes, -1 for one that goes. */
  public static int sign(RowKind kind) {
    return kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER ? 1 : -1;
  }

  static void writeAfterKey(Change change, DataOutputView out) throws IOException {
    Packed.TYPE.write(change.row, out);
    out.writeByte(change.kind.toByteValue());
  }

  private static final class Format extends OpaqueType<Change> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(Change.class);
    }

    @Override
    public void write(Change change, DataOutputView out) throws IOException {
      Packed.TYPE.write(change.key, out);
      writeAfterKey(change, out);
    }

    @Override
    public Change read(DataInputView in) throws IOException {
      return new Change(
          Packed.TYPE.read(in), Packed.TYPE.read(in), RowKind.fromByteValue(in.readByte()));
    }
  }
}
