package dev.refinery.runtime.flow;

import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.OpaqueType;
import dev.refinery.rows.Packed;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Changes on their way to one input of a {@link KeyedStep}. */
public record Parcel(Address to, int subtask, ChangeBatch batch) {
  static final OpaqueType<Parcel> TYPE = new Format();

  /** {@code step} counts within its stage. */
  record Address(int stage, int step, int input) implements Serializable {}

  private static final class Format extends OpaqueType<Parcel> {
    private static final long serialVersionUID = 1L;

    Format() {
      super(Parcel.class);
    }

    @Override
    public void write(Parcel parcel, DataOutputView out) throws IOException {
      out.writeInt(parcel.to.stage);
      out.writeInt(parcel.to.step);
      out.writeByte(parcel.to.input);
      out.writeInt(parcel.subtask);
      Packed.TYPE.write(parcel.batch.packed(), out);
    }

    @Override
    public Parcel read(DataInputView in) throws IOException {
      return new Parcel(
          new Address(in.readInt(), in.readInt(), in.readByte()),
          in.readInt(),
          new ChangeBatch(Packed.TYPE.read(in).bytes()));
    }
  }
}
