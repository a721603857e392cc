package dev.refinery.rows;

import com.google.common.collect.Streams;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes values as bytes that sort, unsigned, as SQL sorts the values. NaN is the greatest number,
 * the two zeros are one, and text goes by code point. No key is the beginning of another.
 */
public final class SortKey implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int NULL_FIRST = 0;
  private static final int PRESENT = 1;
  private static final int NULL_LAST = 2;
  private static final int ZERO = 0x80;

  /** One value of a key. */
  public record Field(LogicalType type, boolean descending, boolean nullsFirst)
      implements Serializable {
    public static Field ascending(LogicalType type) {
      return new Field(type, false, true);
    }
  }

  private final Field[] fields;

  public SortKey(List<Field> fields) {
    this.fields = fields.toArray(Field[]::new);
  }

  /** Takes one of Flink's internal values for each field. */
  public byte[] of(@Nullable Object... values) {
    DataOutputSerializer out = new DataOutputSerializer(Long.SIZE);
    try {
      for (int i = 0; i < fields.length; i++) {
        write(fields[i], values[i], out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  private static void write(Field field, @Nullable Object value, DataOutputSerializer out)
      throws IOException {
    if (value == null) {
      out.write(field.nullsFirst ? NULL_FIRST : NULL_LAST);
      return;
    }
    out.write(PRESENT);
    int start = out.length();
    writeValue(field.type, value, out);
    for (int i = start; field.descending && i < out.length(); i++) {
      out.getSharedBuffer()[i] ^= (byte) 0xff;
    }
  }

  private static void writeValue(LogicalType type, Object value, DataOutputSerializer out)
      throws IOException {
    switch (type.getTypeRoot()) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case FLOAT, DOUBLE -> {
        long bits = Double.doubleToLongBits(((Number) value).doubleValue() + 0.0);
        out.writeLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
      }
      case CHAR, VARCHAR -> writeBytes(((StringData) value).toBytes(), out);
      case BINARY, VARBINARY -> writeBytes((byte[]) value, out);
      case DECIMAL -> {
        DecimalData decimal = (DecimalData) value;
        if (DecimalData.isCompact(((DecimalType) type).getPrecision())) {
          writeInteger(decimal.toUnscaledLong(), out);
        } else {
          writeInteger(decimal.toBigDecimal().unscaledValue(), out);
        }
      }
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        writeInteger(((TimestampData) value).getMillisecond(), out);
        writeInteger(((TimestampData) value).getNanoOfMillisecond(), out);
      }
      case ARRAY -> writeAll(elements(((ArrayType) type).getElementType(), (ArrayData) value), out);
      case MAP -> {
        List<byte[]> keys = elements(type.getChildren().get(0), ((MapData) value).keyArray());
        List<byte[]> values = elements(type.getChildren().get(1), ((MapData) value).valueArray());
        writeAll(
            Streams.zip(keys.stream(), values.stream(), Bytes::concat)
                .sorted(Arrays::compareUnsigned)
                .toList(),
            out);
      }
      case ROW -> {
        RowData.FieldGetter[] getters = RowValues.getters((RowType) type);
        for (int i = 0; i < getters.length; i++) {
          write(
              Field.ascending(((RowType) type).getTypeAt(i)),
              getters[i].getFieldOrNull((RowData) value),
              out);
        }
      }
      default -> writeInteger(((Number) value).longValue(), out);
    }
  }

  private static List<byte[]> elements(LogicalType type, ArrayData array) {
    SortKey key = new SortKey(List.of(Field.ascending(type)));
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    return IntStream.range(0, array.size())
        .mapToObj(i -> key.of(new Object[] {getter.getElementOrNull(array, i)}))
        .toList();
  }

  private static void writeAll(List<byte[]> elements, DataOutputSerializer out) throws IOException {
    for (byte[] element : elements) {
      out.write(1);
      out.write(element);
    }
    out.write(0);
  }

  /** The first byte has the sign and the length. */
  private static void writeInteger(long value, DataOutputSerializer out) throws IOException {
    int bytes = Long.BYTES - Long.numberOfLeadingZeros(value < 0 ? ~value : value) / Byte.SIZE;
    out.write(value < 0 ? ZERO - 1 - bytes : ZERO + bytes);
    for (int shift = (bytes - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      out.write((int) (value >> shift));
    }
  }

  private static void writeInteger(BigInteger value, DataOutputSerializer out) throws IOException {
    byte[] bytes = value.toByteArray();
    out.write(value.signum() < 0 ? ZERO - 1 - bytes.length : ZERO + bytes.length);
    out.write(bytes);
  }

  private static void writeBytes(byte[] bytes, DataOutputSerializer out) throws IOException {
    for (byte each : bytes) {
      out.write(each);
      if (each == 0) {
        out.write(1);
      }
    }
    out.writeShort(0);
  }
}
