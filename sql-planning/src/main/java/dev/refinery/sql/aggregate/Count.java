package dev.refinery.sql.aggregate;

import dev.refinery.rows.Varints;
import dev.refinery.sql.scalar.Eval;
import java.io.IOException;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;

/** Counts the rows in which no argument is null. */
final class Count implements Accumulator {
  private final List<Eval> args;
  private long count;

  Count(List<Eval> args) {
    this.args = args;
  }

  @Override
  public void add(RowData row, long copies) {
    for (Eval arg : args) {
      if (arg.of(row) == null) {
        return;
      }
    }
    count += copies;
  }

  @Override
  public Object result() {
    return count;
  }

  @Override
  public void write(DataOutputSerializer out) throws IOException {
    Varints.write(count, out);
  }

  @Override
  public void read(DataInputDeserializer in) throws IOException {
    count = Varints.read(in);
  }
}
