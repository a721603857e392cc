package dev.refinery.rows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Changes whose keys belong to one subtask. The network's cost is mostly per record, not per byte.
 */
public final class ChangeBatch {
  public static final OpaqueType<ChangeBatch> TYPE = new Format();

  static final int CHANGES_MAX = 1024;

  /** Each {@link Change}, one after another. */
  final byte[] bytes;

  private final Packed firstKey;

  ChangeBatch(Packed firstKey, byte[] bytes) {
    this.firstKey = firstKey;
    this.bytes = bytes;
  }

  public static ChangeBatch of(Change change) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(change.row().size() + Long.SIZE);
    change.write(out);
    return new ChangeBatch(change.key(), out.getCopyOfBuffer());
  }

  public List<Change> changes() throws IOException {
    List<Change> changes = new ArrayList<>();
    for (var in = new DataInputDeserializer(bytes); in.available() > 0; ) {
      changes.add(Change.read(in));
    }
    return changes;
  }

  /** Packs a changelog, and sends each change to the subtask that has its key. */
  public static KeyedStream<ChangeBatch, Packed> byKey(
      DataStream<RowData> changelog, RowType columns, RowKey key, String table) {
    return changelog
        .transform("Pack " + table, TYPE, new Packer(columns, key))
        .uid(table + "/pack")
        .setParallelism(changelog.getParallelism())
        .keyBy(ChangeBatch::firstKey, Packed.TYPE);
  }

  /** It leads the whole batch to its subtask. */
  public Packed firstKey() {
    return firstKey;
  }

  private static final class Format extends OpaqueType<ChangeBatch> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(ChangeBatch.class);
    }

    @Override
    public void write(ChangeBatch batch, DataOutputView out) throws IOException {
      Packed.TYPE.write(batch.firstKey, out);
      Packed.TYPE.write(new Packed(batch.bytes), out);
    }

    @Override
    public ChangeBatch read(DataInputView in) throws IOException {
      return new ChangeBatch(Packed.TYPE.read(in), Packed.TYPE.read(in).bytes);
    }
  }
}
