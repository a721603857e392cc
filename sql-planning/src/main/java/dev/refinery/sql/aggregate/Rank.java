package dev.refinery.sql.aggregate;

import dev.refinery.rows.Packed;
import dev.refinery.rows.Varints;
import dev.refinery.rows.sorted.Entry;
import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;

/**
 * The rank of the last row. Unlike the other accumulators, it takes rows in order and none back.
 */
final class Rank implements Accumulator {
  private final Function<RowData, byte[]> peers;
  private final boolean dense;
  private Packed last = new Packed(Entry.NOTHING);
  private long rows;
  private long rank;

  Rank(Function<RowData, byte[]> peers, boolean dense) {
    this.peers = peers;
    this.dense = dense;
  }

  @Override
  public void add(RowData row, long copies) {
    Packed key = new Packed(peers.apply(row));
    if (rank == 0 || !key.equals(last)) {
      rank = (dense ? rank : rows) + 1;
    }
    last = key;
    // A dense rank that ignores the count is the same again after a change among earlier peers.
    rows += dense ? 0 : copies;
  }

  @Override
  public Object result() {
    return rank;
  }

  @Override
  public void write(DataOutputSerializer out) throws IOException {
    Packed.TYPE.write(last, out);
    Varints.write(rows, out);
    Varints.write(rank, out);
  }

  @Override
  public void read(DataInputDeserializer in) throws IOException {
    last = Packed.TYPE.read(in);
    rows = Varints.read(in);
    rank = Varints.read(in);
  }
}
