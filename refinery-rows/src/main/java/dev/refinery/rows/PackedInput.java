package dev.refinery.rows;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.jspecify.annotations.Nullable;

/** Reads one packed row. Its texts share its bytes, as a segment for each costs more than most. */
final class PackedInput extends DataInputDeserializer {
  private static final long serialVersionUID = 1L;

  private final byte[] bytes;
  private transient MemorySegment @Nullable [] segments;

  PackedInput(Packed row) {
    super(row.bytes);
    bytes = row.bytes;
  }

  StringData readText(int length) throws IOException {
    if (segments == null) {
      segments = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
    }
    StringData text = BinaryStringData.fromAddress(segments, getPosition(), length);
    skipBytesToRead(length);
    return text;
  }
}
