package dev.refinery.rows;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Packs Flink's internal values of one type. One switch serves all types, as it is quicker. */
final class ValueFormat implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int NANOS_PER_MICRO = 1000;
  private static final int NANOS_PER_MILLI = 1_000_000;

  private enum Code {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    TEXT,
    BYTES,
    DECIMAL,
    WIDE_DECIMAL,
    TIMESTAMP,
    ARRAY,
    MAP,
    ROW
  }

  private final LogicalType type;
  private final Code code;
  private final int precision;
  private final int scale;
  private final ValueFormat[] parts;
  private final RowData.FieldGetter[] fields;
  private final ArrayData.ElementGetter[] elements;
  private final boolean sortsMaps;

  ValueFormat(LogicalType type, boolean sortsMaps) {
    this.type = type;
    this.sortsMaps = sortsMaps;
    code = codeOf(type).orElseThrow(() -> new IllegalArgumentException("Cannot pack " + type));
    boolean decimal = type instanceof DecimalType;
    precision = decimal || code == Code.TIMESTAMP ? LogicalTypeChecks.getPrecision(type) : 0;
    scale = decimal ? LogicalTypeChecks.getScale(type) : 0;
    parts =
        type.getChildren().stream()
            .map(part -> new ValueFormat(part, sortsMaps))
            .toArray(ValueFormat[]::new);
    fields = type instanceof RowType row ? RowValues.getters(row) : new RowData.FieldGetter[0];
    elements =
        type.getChildren().stream()
            .map(part -> ArrayData.createElementGetter(part.copy(true)))
            .toArray(ArrayData.ElementGetter[]::new);
  }

  /** Whether values of this type can be packed, and have one spelling each. */
  static boolean isCanonical(LogicalType type) {
    return codeOf(type).filter(code -> code != Code.MAP).isPresent()
        && type.getChildren().stream().allMatch(ValueFormat::isCanonical);
  }

  private static Optional<Code> codeOf(LogicalType type) {
    return Optional.ofNullable(
        switch (type.getTypeRoot()) {
          case BOOLEAN -> Code.BOOLEAN;
          case TINYINT -> Code.BYTE;
          case SMALLINT -> Code.SHORT;
          case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE, INTERVAL_YEAR_MONTH -> Code.INT;
          case BIGINT, INTERVAL_DAY_TIME -> Code.LONG;
          case FLOAT -> Code.FLOAT;
          case DOUBLE -> Code.DOUBLE;
          case CHAR, VARCHAR -> Code.TEXT;
          case BINARY, VARBINARY -> Code.BYTES;
          case DECIMAL ->
              DecimalData.isCompact(((DecimalType) type).getPrecision())
                  ? Code.DECIMAL
                  : Code.WIDE_DECIMAL;
          case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Code.TIMESTAMP;
          case ARRAY -> Code.ARRAY;
          case MAP -> Code.MAP;
          case ROW -> Code.ROW;
          default -> null;
        });
  }

  void writeFields(RowData row, DataOutputSerializer out) throws IOException {
    GenericRowData boxed = row instanceof GenericRowData generic ? generic : null;
    for (int i = 0; i < parts.length; i++) {
      parts[i].write(boxed != null ? boxed.getField(i) : fields[i].getFieldOrNull(row), out);
    }
  }

  GenericRowData readFields(PackedInput in) throws IOException {
    GenericRowData row = new GenericRowData(parts.length);
    for (int i = 0; i < parts.length; i++) {
      row.setField(i, parts[i].read(in));
    }
    return row;
  }

  /** Every value begins with a number: the value itself, or the size of what follows. */
  private void write(@Nullable Object value, DataOutputSerializer out) throws IOException {
    if (value == null) {
      out.write(Varints.ABSENT);
      return;
    }
    switch (code) {
      case BOOLEAN -> Varints.write((Boolean) value ? 1 : 0, out);
      case BYTE -> writeSigned((Byte) value, out);
      case SHORT -> writeSigned((Short) value, out);
      case INT -> writeSigned((Integer) value, out);
      case LONG -> writeSigned((Long) value, out);
      case FLOAT -> writeSigned(Float.floatToIntBits((Float) value), out);
      case DOUBLE -> Varints.write(Double.doubleToLongBits((Double) value), out);
      case TEXT -> writeText((BinaryStringData) value, out);
      case BYTES -> writeBytes((byte[]) value, out);
      case DECIMAL -> writeSigned(((DecimalData) value).toUnscaledLong(), out);
      case WIDE_DECIMAL -> writeBytes(((DecimalData) value).toUnscaledBytes(), out);
      case TIMESTAMP -> {
        writeSigned(((TimestampData) value).getMillisecond(), out);
        Varints.write(((TimestampData) value).getNanoOfMillisecond() / nanosPerUnit(), out);
      }
      case ARRAY -> writeArray((ArrayData) value, out);
      case MAP -> writeMap((MapData) value, out);
      case ROW -> {
        Varints.write(0, out);
        writeFields((RowData) value, out);
      }
    }
  }

  private @Nullable Object read(PackedInput in) throws IOException {
    int first = in.readUnsignedByte();
    if (first == Varints.ABSENT) {
      return null;
    }
    long number = Varints.read(first, in);
    long signed = (number >>> 1) ^ -(number & 1);
    return switch (code) {
      case BOOLEAN -> Boolean.valueOf(number == 1);
      case BYTE -> Byte.valueOf((byte) signed);
      case SHORT -> Short.valueOf((short) signed);
      case INT -> Integer.valueOf((int) signed);
      case LONG -> Long.valueOf(signed);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) signed));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(number));
      case TEXT -> in.readText((int) number);
      case BYTES -> readBytes((int) number, in);
      case DECIMAL -> DecimalData.fromUnscaledLong(signed, precision, scale);
      case WIDE_DECIMAL ->
          DecimalData.fromUnscaledBytes(readBytes((int) number, in), precision, scale);
      case TIMESTAMP ->
          TimestampData.fromEpochMillis(signed, (int) Varints.read(in) * nanosPerUnit());
      case ARRAY -> readArray((int) number, in);
      case MAP -> readMap((int) number, in);
      case ROW -> readFields(in);
    };
  }

  /** A value may carry digits beyond its type, which Flink's state and Iceberg's files drop. */
  private int nanosPerUnit() {
    if (TimestampData.isCompact(precision)) {
      return NANOS_PER_MILLI;
    }
    return precision <= TimestampType.DEFAULT_PRECISION ? NANOS_PER_MICRO : 1;
  }

  private static void writeSigned(long value, DataOutputSerializer out) throws IOException {
    Varints.write((value << 1) ^ (value >> (Long.SIZE - 1)), out);
  }

  private static void writeText(BinaryStringData text, DataOutputSerializer out)
      throws IOException {
    Varints.write(text.getSizeInBytes(), out);
    BinarySegmentUtils.copyToView(text.getSegments(), text.getOffset(), text.getSizeInBytes(), out);
  }

  private static void writeBytes(byte[] bytes, DataOutputSerializer out) throws IOException {
    Varints.write(bytes.length, out);
    out.write(bytes);
  }

  private static byte[] readBytes(int length, PackedInput in) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  private void writeArray(ArrayData array, DataOutputSerializer out) throws IOException {
    Varints.write(array.size(), out);
    for (int i = 0; i < array.size(); i++) {
      parts[0].write(elements[0].getElementOrNull(array, i), out);
    }
  }

  private ArrayData readArray(int size, PackedInput in) throws IOException {
    Object[] items = new Object[size];
    for (int i = 0; i < size; i++) {
      items[i] = parts[0].read(in);
    }
    return new GenericArrayData(items);
  }

  private void writeMap(MapData map, DataOutputSerializer out) throws IOException {
    ArrayData keys = map.keyArray();
    ArrayData values = map.valueArray();
    List<byte[]> entries = new ArrayList<>(map.size());
    DataOutputSerializer entry = new DataOutputSerializer(Long.SIZE);
    for (int i = 0; i < map.size(); i++) {
      entry.clear();
      parts[0].write(elements[0].getElementOrNull(keys, i), entry);
      parts[1].write(elements[1].getElementOrNull(values, i), entry);
      entries.add(entry.getCopyOfBuffer());
    }
    if (sortsMaps) {
      entries.sort(Arrays::compare);
    }
    Varints.write(entries.size(), out);
    for (byte[] bytes : entries) {
      out.write(bytes);
    }
  }

  private MapData readMap(int size, PackedInput in) throws IOException {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < size; i++) {
      entries.put(parts[0].read(in), parts[1].read(in));
    }
    // SQL finds a key of any type only in a binary map.
    List<LogicalType> types = type.getChildren();
    return new MapDataSerializer(types.get(0), types.get(1))
        .toBinaryMap(new GenericMapData(entries));
  }
}
