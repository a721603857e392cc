package dev.refinery.rows;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Packs rows into bytes that depend on their values alone. Flink's binary rows cannot serve: they
 * are twice the size, and equal values differ when different operators wrote them. Any thread may
 * use this.
 */
public final class RowFormat implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int SCRATCH_BYTES = 1024;
  private static final int SCRATCH_BYTES_MAX = 1 << 20;
  private static final ThreadLocal<DataOutputSerializer> SCRATCH =
      ThreadLocal.withInitial(() -> new DataOutputSerializer(SCRATCH_BYTES));

  private final ValueFormat format;

  /** Null where rows have no map, whose entries could come in any order. */
  private final @Nullable ValueFormat withSortedMaps;

  public RowFormat(RowType columns) {
    format = new ValueFormat(columns, false);
    withSortedMaps = isCanonical(columns) ? null : new ValueFormat(columns, true);
  }

  /** Whether rows of these columns can be packed, and are their own {@link #identity}. */
  public static boolean isCanonical(RowType columns) {
    return ValueFormat.isCanonical(columns);
  }

  public Packed pack(RowData row) {
    return pack(row, format);
  }

  private Packed pack(RowData row, ValueFormat as) {
    DataOutputSerializer out = SCRATCH.get();
    out.clear();
    try {
      as.writeFields(row, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (out.length() > SCRATCH_BYTES_MAX) {
      SCRATCH.remove();
    }
    return new Packed(out.getCopyOfBuffer());
  }

  /** A new row, of the kind insert. */
  public GenericRowData unpack(Packed row) {
    try {
      return format.readFields(new PackedInput(row));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Bytes that are equal exactly when the rows are. */
  public Packed identity(Packed row) {
    return withSortedMaps == null ? row : pack(unpack(row), withSortedMaps);
  }

  /** A new row with the same values, each in the one form that equal values have. */
  public GenericRowData canonical(RowData row) {
    return unpack(identity(pack(row)));
  }

  /** 128 bits that stand for a row's identity. */
  public HashCode hash(RowData row) {
    return Hashing.murmur3_128()
        .hashBytes(pack(row, withSortedMaps == null ? format : withSortedMaps).bytes);
  }
}
