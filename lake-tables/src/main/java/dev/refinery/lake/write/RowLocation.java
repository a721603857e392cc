package dev.refinery.lake.write;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Where a row is stored. A data file is named after its number, so no lookup leads to it. */
public record RowLocation(long file, int position) {

  public void write(DataOutput out) throws IOException {
    out.writeLong(file);
    out.writeInt(position);
  }

  public static RowLocation read(DataInput in) throws IOException {
    return new RowLocation(in.readLong(), in.readInt());
  }
}
