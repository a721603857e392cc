package dev.refinery.sql.aggregate;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The state of one aggregate over a bag of rows. */
public interface Accumulator {
  /** Adds copies of a row, or with a negative number takes some back. */
  void add(RowData row, long copies);

  /** Throws where the result has no value, as when it does not fit its type. */
  @Nullable Object result();

  void write(DataOutputSerializer out) throws IOException;

  /** Of a new accumulator. */
  void read(DataInputDeserializer in) throws IOException;
}
