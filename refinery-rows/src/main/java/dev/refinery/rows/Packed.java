package dev.refinery.rows;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** A row or a key in a {@link RowFormat}. Its bytes never change. */
public final class Packed {
  public static final OpaqueType<Packed> TYPE = new Format();

  final byte[] bytes;

  public Packed(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Not a copy, so leave it as it is. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return bytes.length;
  }

  /** The same in every process, as keys are assigned to subtasks by it. */
  public long hash64() {
    return Hashing.farmHashFingerprint64().hashBytes(bytes).asLong();
  }

  @Override
  public int hashCode() {
    return (int) hash64();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Packed packed && Arrays.equals(bytes, packed.bytes);
  }

  private static final class Format extends OpaqueType<Packed> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(Packed.class);
    }

    @Override
    public void write(Packed packed, DataOutputView out) throws IOException {
      Varints.write(packed.bytes.length, out);
      out.write(packed.bytes);
    }

    @Override
    public Packed read(DataInputView in) throws IOException {
      byte[] bytes = new byte[(int) Varints.read(in)];
      in.readFully(bytes);
      return new Packed(bytes);
    }
  }
}
