package dev.refinery.engines;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Rows whose values are equal however an engine spelt them. Structs are maps too. */
record Rows(RowType columns, List<Map<String, @Nullable Object>> values) {

  /** What {@code refinery query} reads of a table. */
  static Rows of(TableSnapshot table) {
    RowType columns = table.columns();
    Function<RowData, List<@Nullable Object>> toJava = RowValues.converter(columns);
    List<String> rows = new ArrayList<>();
    table.forEach(row -> rows.add(RowValues.toJson(toJava.apply(row)).toString()));
    return of(columns, rows.stream().map(Engine::parse));
  }

  static Rows of(RowType columns, Stream<JsonNode> rows) {
    return new Rows(columns, rows.map(row -> struct(columns, row)).toList());
  }

  Rows where(Predicate<Map<String, @Nullable Object>> condition) {
    return new Rows(columns, values.stream().filter(condition).toList());
  }

  /** With each column that is a null array of structs, or a null map of them, as an empty one. */
  Rows withoutNullCollectionsOfStructs() {
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    values.forEach(row -> rows.add(new TreeMap<>(row)));
    for (RowType.RowField column : columns.getFields()) {
      LogicalType type = column.getType();
      if (type instanceof ArrayType array && array.getElementType() instanceof RowType) {
        rows.forEach(row -> row.putIfAbsent(column.getName(), List.of()));
      } else if (type instanceof MapType map && map.getValueType() instanceof RowType) {
        rows.forEach(row -> row.putIfAbsent(column.getName(), Map.of()));
      }
    }
    return new Rows(columns, rows);
  }

  private static Map<String, @Nullable Object> struct(RowType type, JsonNode node) {
    if (node.size() != type.getFieldCount()) {
      throw new AssertionError(node + " is no " + type);
    }
    Map<String, @Nullable Object> fields = new TreeMap<>();
    for (int i = 0; i < node.size(); i++) {
      String name = type.getFieldNames().get(i);
      fields.put(
          name, value(type.getTypeAt(i), node.isArray() ? node.get(i) : node.required(name)));
    }
    return fields;
  }

  private static @Nullable Object value(LogicalType type, JsonNode node) {
    if (node.isNull()) {
      return null;
    }
    String text = node.asText();
    return switch (type.getTypeRoot()) {
      case DECIMAL -> new BigDecimal(text).stripTrailingZeros();
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case INTEGER, BIGINT -> Long.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> LocalDateTime.parse(text.replace(' ', 'T'));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          OffsetDateTime.parse(text.replace(" UTC", "Z").replace(' ', 'T')).toInstant();
      case ROW -> struct((RowType) type, node);
      case ARRAY ->
          Streams.stream(node).map(item -> value(type.getChildren().get(0), item)).toList();
      case MAP -> {
        Map<String, @Nullable Object> entries = new TreeMap<>();
        node.forEachEntry(
            (key, entry) -> entries.put(key, value(type.getChildren().get(1), entry)));
        yield entries;
      }
      default -> text;
    };
  }
}
