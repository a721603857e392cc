package dev.refinery.runtime.operator;

import dev.refinery.rows.Packed;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** What a step has last said of a group or a row: nothing, these results, or that it fails. */
public record Outcome(@Nullable Packed results, boolean failed) {
  public static final Outcome NONE = new Outcome(null, false);
  public static final Outcome FAILED = new Outcome(null, true);

  public void write(DataOutputSerializer out) throws IOException {
    out.writeByte(results != null ? 2 : failed ? 1 : 0);
    if (results != null) {
      Packed.TYPE.write(results, out);
    }
  }

  public static Outcome read(DataInputDeserializer in) throws IOException {
    return switch (in.readByte()) {
      case 0 -> NONE;
      case 1 -> FAILED;
      default -> new Outcome(Packed.TYPE.read(in), false);
    };
  }
}
