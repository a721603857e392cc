package dev.refinery.rows;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.RefineryException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Converts rows from one set of columns to another by name. A missing column is null, a number can
 * widen, and a value can become an array of one.
 */
public final class RowShape {
  private RowShape() {}

  /** The rows that it returns are new and can be changed, but share their nested values. */
  public static Function<RowData, GenericRowData> converter(RowType from, RowType to) {
    RowData.FieldGetter[] getters = RowValues.getters(from);
    int[] sources = to.getFieldNames().stream().mapToInt(from::getFieldIndex).toArray();
    List<UnaryOperator<Object>> values = new ArrayList<>();
    for (int i = 0; i < sources.length; i++) {
      values.add(
          sources[i] < 0
              ? UnaryOperator.identity()
              : value(to.getFieldNames().get(i), from.getTypeAt(sources[i]), to.getTypeAt(i)));
    }
    return row -> {
      GenericRowData converted = new GenericRowData(sources.length);
      for (int i = 0; i < sources.length; i++) {
        Object value = sources[i] < 0 ? null : getters[sources[i]].getFieldOrNull(row);
        converted.setField(i, value == null ? null : values.get(i).apply(value));
      }
      return converted;
    };
  }

  private static UnaryOperator<Object> value(String column, LogicalType from, LogicalType to) {
    if (from.equals(to)) {
      return UnaryOperator.identity();
    } else if (from instanceof RowType fields && to instanceof RowType wanted) {
      Function<RowData, GenericRowData> struct = converter(fields, wanted);
      return value -> struct.apply((RowData) value);
    } else if (from instanceof ArrayType items && to instanceof ArrayType wanted) {
      return array(
          items.getElementType(), value(column, items.getElementType(), wanted.getElementType()));
    } else if (to instanceof ArrayType wanted) {
      UnaryOperator<Object> element = value(column, from, wanted.getElementType());
      return value -> new GenericArrayData(new Object[] {element.apply(value)});
    } else if (from instanceof MapType entries && to instanceof MapType wanted) {
      return map(column, entries, wanted);
    } else if (from instanceof IntType && to instanceof BigIntType) {
      return value -> ((Integer) value).longValue();
    } else if (from.is(LogicalTypeFamily.EXACT_NUMERIC) && to instanceof DecimalType decimal) {
      return value ->
          requireNonNull(
              DecimalData.fromBigDecimal(
                  value instanceof DecimalData narrow
                      ? narrow.toBigDecimal()
                      : BigDecimal.valueOf(((Number) value).longValue()),
                  decimal.getPrecision(),
                  decimal.getScale()));
    } else if (from instanceof BigIntType && to instanceof DoubleType) {
      return value -> exactDouble(column, (Long) value);
    } else if ((from instanceof IntType || from instanceof FloatType) && to instanceof DoubleType) {
      return value -> ((Number) value).doubleValue();
    }
    throw new IllegalArgumentException(
        "%s cannot change from %s to %s".formatted(column, from, to));
  }

  private static UnaryOperator<Object> array(
      LogicalType elementType, UnaryOperator<Object> element) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType);
    return value -> {
      Object[] items = new Object[((ArrayData) value).size()];
      for (int i = 0; i < items.length; i++) {
        Object item = getter.getElementOrNull((ArrayData) value, i);
        items[i] = item == null ? null : element.apply(item);
      }
      return new GenericArrayData(items);
    };
  }

  private static UnaryOperator<Object> map(String column, MapType from, MapType to) {
    UnaryOperator<Object> keys =
        array(from.getKeyType(), value(column, from.getKeyType(), to.getKeyType()));
    UnaryOperator<Object> values =
        array(from.getValueType(), value(column, from.getValueType(), to.getValueType()));
    return value -> {
      MapData map = (MapData) value;
      Object[] newKeys = ((GenericArrayData) keys.apply(map.keyArray())).toObjectArray();
      Object[] newValues = ((GenericArrayData) values.apply(map.valueArray())).toObjectArray();
      return new GenericMapData(RowValues.zip(Arrays.asList(newKeys), Arrays.asList(newValues)));
    };
  }

  private static Double exactDouble(String column, long value) {
    if (new BigDecimal((double) value).compareTo(BigDecimal.valueOf(value)) != 0) {
      throw RefineryException.failed(
              "The column %s must widen to double for a fraction, but a double cannot carry its stored value %d."
                  .formatted(column, value))
          .quotingRows(
              "The column %s must widen to double, which cannot carry a stored value."
                  .formatted(column));
    }
    return (double) value;
  }
}
