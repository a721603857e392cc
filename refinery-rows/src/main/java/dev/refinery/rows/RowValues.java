package dev.refinery.rows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Flink's internal values as plain Java values, as text and as JSON. */
public final class RowValues {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private RowValues() {}

  public static long toMicros(TimestampData time) {
    return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
  }

  public static TimestampData fromMicros(long micros) {
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
  }

  public static RowData.FieldGetter[] getters(RowType columns) {
    return IntStream.range(0, columns.getFieldCount())
        .mapToObj(i -> RowData.createFieldGetter(columns.getTypeAt(i).copy(true), i))
        .toArray(RowData.FieldGetter[]::new);
  }

  /** Converts rows of these columns to lists of {@link #toJava} values. */
  public static Function<RowData, List<@Nullable Object>> converter(RowType columns) {
    RowData.FieldGetter[] getters = getters(columns);
    return row -> {
      List<@Nullable Object> values = new ArrayList<>(getters.length);
      for (int i = 0; i < getters.length; i++) {
        values.add(toJava(columns.getTypeAt(i), getters[i].getFieldOrNull(row)));
      }
      return values;
    };
  }

  /** A boxed primitive, String, BigDecimal, java.time value, byte array, List or Map. */
  public static @Nullable Object toJava(LogicalType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> value.toString();
      case DECIMAL -> ((DecimalData) value).toBigDecimal();
      case DATE -> LocalDate.ofEpochDay((Integer) value);
      case TIME_WITHOUT_TIME_ZONE -> LocalTime.ofNanoOfDay((Integer) value * 1_000_000L);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> ((TimestampData) value).toLocalDateTime();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> ((TimestampData) value).toInstant();
      case ARRAY -> toList(((ArrayType) type).getElementType(), (ArrayData) value);
      case MAP, MULTISET -> {
        List<LogicalType> types = type.getChildren();
        MapData map = (MapData) value;
        yield zip(
            toList(types.get(0), map.keyArray()),
            toList(types.size() > 1 ? types.get(1) : new IntType(), map.valueArray()));
      }
      case ROW ->
          zip(((RowType) type).getFieldNames(), converter((RowType) type).apply((RowData) value));
      default -> value;
    };
  }

  /** The text of a {@link #toJava} value: ISO dates, plain decimals, Base64 bytes, JSON nests. */
  public static String toText(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof LocalDateTime timestamp) {
      return TIMESTAMP.format(timestamp);
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof List || value instanceof Map) {
      return toJson(value).toString();
    }
    return value.toString();
  }

  public static JsonNode toJson(@Nullable Object value) {
    if (value == null) {
      return NODES.nullNode();
    } else if (value instanceof Boolean flag) {
      return NODES.booleanNode(flag);
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return NODES.rawValueNode(new RawValue(toText(value)));
    } else if (value instanceof List<?> list) {
      ArrayNode array = NODES.arrayNode();
      list.forEach(item -> array.add(toJson(item)));
      return array;
    } else if (value instanceof Map<?, ?> map) {
      ObjectNode object = NODES.objectNode();
      map.forEach((key, item) -> object.set(key == null ? "null" : toText(key), toJson(item)));
      return object;
    }
    return NODES.textNode(toText(value));
  }

  /** Pairs names, or keys, with values, in order. */
  public static Map<Object, @Nullable Object> zip(List<?> keys, List<@Nullable Object> values) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      map.put(keys.get(i), values.get(i));
    }
    return map;
  }

  private static List<@Nullable Object> toList(LogicalType elementType, ArrayData array) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType.copy(true));
    List<@Nullable Object> list = new ArrayList<>(array.size());
    for (int i = 0; i < array.size(); i++) {
      list.add(toJava(elementType, getter.getElementOrNull(array, i)));
    }
    return list;
  }
}
