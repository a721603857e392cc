package dev.refinery.lake.rows;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A row's identity: 128 bits that depend on its values alone. Flink's binary rows cannot serve, as
 * equal values have different bytes when different operators wrote them. One per thread.
 */
public final class RowHasher {
  private final Encoder encoder;
  private final DataOutputSerializer buffer = new DataOutputSerializer(256);

  public RowHasher(RowType columns) {
    encoder = encoder(columns);
  }

  public HashCode hash(RowData row) {
    buffer.clear();
    try {
      encoder.write(row, buffer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Hashing.murmur3_128().hashBytes(buffer.getSharedBuffer(), 0, buffer.length());
  }

  private interface Encoder {
    void write(Object value, DataOutputSerializer out) throws IOException;

    default void writeNullable(@Nullable Object value, DataOutputSerializer out)
        throws IOException {
      out.writeBoolean(value != null);
      if (value != null) {
        write(value, out);
      }
    }
  }

  private static Encoder encoder(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (value, out) -> out.writeBoolean((Boolean) value);
      case INTEGER, BIGINT, DATE, TIME_WITHOUT_TIME_ZONE ->
          (value, out) -> out.writeLong(((Number) value).longValue());
      case FLOAT, DOUBLE -> (value, out) -> out.writeDouble(((Number) value).doubleValue());
      case VARCHAR -> (value, out) -> writeBytes(((StringData) value).toBytes(), out);
      case VARBINARY -> (value, out) -> writeBytes((byte[]) value, out);
      case DECIMAL ->
          DecimalData.isCompact(((DecimalType) type).getPrecision())
              ? (value, out) -> out.writeLong(((DecimalData) value).toUnscaledLong())
              : (value, out) -> writeBytes(((DecimalData) value).toUnscaledBytes(), out);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          (value, out) -> {
            out.writeLong(((TimestampData) value).getMillisecond());
            out.writeInt(((TimestampData) value).getNanoOfMillisecond() / 1000);
          };
      case ARRAY -> arrayEncoder(((ArrayType) type).getElementType());
      case MAP -> mapEncoder((MapType) type);
      case ROW -> rowEncoder((RowType) type);
      default -> throw new IllegalArgumentException("No table holds the type " + type);
    };
  }

  private static Encoder rowEncoder(RowType type) {
    RowData.FieldGetter[] getters = RowValues.getters(type);
    Encoder[] fields = type.getChildren().stream().map(RowHasher::encoder).toArray(Encoder[]::new);
    return (value, out) -> {
      for (int i = 0; i < fields.length; i++) {
        fields[i].writeNullable(getters[i].getFieldOrNull((RowData) value), out);
      }
    };
  }

  private static Encoder arrayEncoder(LogicalType elementType) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType.copy(true));
    Encoder element = encoder(elementType);
    return (value, out) -> {
      ArrayData array = (ArrayData) value;
      out.writeInt(array.size());
      for (int i = 0; i < array.size(); i++) {
        element.writeNullable(getter.getElementOrNull(array, i), out);
      }
    };
  }

  /** Entries have no order, so their hashes are added up. */
  private static Encoder mapEncoder(MapType type) {
    RowHasher entries = new RowHasher(RowType.of(type.getKeyType(), type.getValueType()));
    ArrayData.ElementGetter key = ArrayData.createElementGetter(type.getKeyType());
    ArrayData.ElementGetter item = ArrayData.createElementGetter(type.getValueType());
    return (value, out) -> {
      ArrayData keys = ((MapData) value).keyArray();
      ArrayData items = ((MapData) value).valueArray();
      long sum = 0;
      for (int i = 0; i < keys.size(); i++) {
        RowData entry =
            GenericRowData.of(key.getElementOrNull(keys, i), item.getElementOrNull(items, i));
        sum += entries.hash(entry).asLong();
      }
      out.writeLong(sum);
    };
  }

  private static void writeBytes(byte[] bytes, DataOutputSerializer out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
