package dev.refinery.lake.parquet;

import dev.refinery.rows.RowValues;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;

/** A column that Parquet stores as 32-bit or 64-bit integers. */
final class NumberColumn extends LeafColumn {
  private static final int MICROS_PRECISION = 6;

  private final LogicalTypeRoot kind;
  private final int precision;
  private final int scale;
  private final int width;
  private long[] numbers = new long[FIRST_CAPACITY];

  NumberColumn(int position, LogicalType column, PrimitiveType type, PageWriter pages) {
    super(position, type, pages);
    kind = column.getTypeRoot();
    precision = column instanceof DecimalType decimal ? decimal.getPrecision() : MICROS_PRECISION;
    scale = column instanceof DecimalType decimal ? decimal.getScale() : 0;
    width =
        type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32
            ? Integer.BYTES
            : Long.BYTES;
  }

  static boolean suits(LogicalType column) {
    return switch (column.getTypeRoot()) {
      case INTEGER, DATE, BIGINT -> true;
      case DECIMAL -> DecimalData.isCompact(LogicalTypeChecks.getPrecision(column));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          LogicalTypeChecks.getPrecision(column) == MICROS_PRECISION;
      default -> false;
    };
  }

  @Override
  void store(RowData row, int position) {
    if (values == numbers.length) {
      numbers = Arrays.copyOf(numbers, 4 * values);
    }
    numbers[values] =
        switch (kind) {
          case INTEGER, DATE -> row.getInt(position);
          case BIGINT -> row.getLong(position);
          case DECIMAL -> unscaled(row.getDecimal(position, precision, scale));
          default -> RowValues.toMicros(row.getTimestamp(position, precision));
        };
  }

  private long unscaled(DecimalData decimal) {
    if (decimal.scale() != scale || decimal.precision() > precision) {
      throw new IllegalArgumentException("A decimal of another type cannot go into " + type);
    }
    return decimal.toUnscaledLong();
  }

  @Override
  int plainBytes() {
    return values * width;
  }

  @Override
  BytesInput plainValues() {
    return plain(numbers, values);
  }

  @Override
  BytesInput plainEntries(int count) {
    return plain(dictionary.codes(), count);
  }

  private BytesInput plain(long[] some, int count) {
    ByteBuffer bytes = ByteBuffer.allocate(count * width).order(ByteOrder.LITTLE_ENDIAN);
    if (width == Long.BYTES) {
      bytes.asLongBuffer().put(some, 0, count);
    } else {
      for (int i = 0; i < count; i++) {
        bytes.putInt((int) some[i]);
      }
    }
    return BytesInput.from(bytes.array());
  }

  @Override
  boolean lookUp(int[] entries) {
    for (int i = 0; i < entries.length; i++) {
      entries[i] = dictionary.entryOf(numbers[i]);
      if (entries[i] == ValueDictionary.FULL) {
        return false;
      }
    }
    return true;
  }

  @Override
  void bound(Statistics<?> statistics) {
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    for (int i = 0; i < values; i++) {
      lowest = Math.min(lowest, numbers[i]);
      highest = Math.max(highest, numbers[i]);
    }
    if (width == Long.BYTES) {
      statistics.updateStats(lowest);
      statistics.updateStats(highest);
    } else {
      statistics.updateStats((int) lowest);
      statistics.updateStats((int) highest);
    }
  }

  @Override
  void clearValues() {}
}
