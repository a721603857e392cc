package dev.refinery.rows;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.ThrowingConsumer;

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

  public void forEach(ThrowingConsumer<Change, Exception> action) throws Exception {
    for (var in = new DataInputDeserializer(bytes); in.available() > 0; ) {
      action.accept(Change.read(in));
    }
  }

  /** Packs a changelog, and sends each change to the subtask that has its key. */
  public static KeyedStream<ChangeBatch, Packed> byKey(
      DataStream<RowData> changelog, RowType columns, RowKey key, String table) {
    return byKey(changelog, new Packer(columns, key), table);
  }

  public static KeyedStream<ChangeBatch, Packed> byKey(
      DataStream<RowData> changelog, Packer packer, String table) {
    return changelog
        .transform("Pack " + table, TYPE, packer)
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
