package dev.refinery.rows;

import java.io.IOException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A row that comes or goes, packed, with its key. */
public record Change(Packed key, Packed row, RowKind kind) {
  public static final OpaqueType<Change> TYPE = new Format();

  public static MapFunction<RowData, Change> packer(RowType columns, RowKey key) {
    RowFormat format = new RowFormat(columns);
    return row -> new Change(key.getKey(row), format.pack(row), row.getRowKind());
  }

  /** Packs a changelog, and sends each change to the subtask that has its key. */
  public static KeyedStream<Change, Packed> byKey(
      DataStream<RowData> changelog, RowType columns, RowKey key, String table) {
    return changelog
        .map(packer(columns, key), TYPE)
        .name("Pack " + table)
        .uid(table + "/pack")
        .setParallelism(changelog.getParallelism())
        .keyBy(Change::key, Packed.TYPE);
  }

  /** 1 for a row that comes, -1 for one that goes. */
  int sign() {
    return kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER ? 1 : -1;
  }

  private static final class Format extends OpaqueType<Change> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(Change.class);
    }

    @Override
    public void write(Change change, DataOutputView out) throws IOException {
      Packed.TYPE.write(change.key, out);
      Packed.TYPE.write(change.row, out);
      out.writeByte(change.kind.toByteValue());
    }

    @Override
    public Change read(DataInputView in) throws IOException {
      return new Change(
          Packed.TYPE.read(in), Packed.TYPE.read(in), RowKind.fromByteValue(in.readByte()));
    }
  }
}
