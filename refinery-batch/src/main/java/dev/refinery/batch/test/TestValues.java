package dev.refinery.batch.test;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.refinery.batch.query.TypedValues;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.TestValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** Reads a test's values as those of its columns, in the forms of {@link RowValues#toJava}. */
final class TestValues {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Pattern JSON_LITERAL =
      Pattern.compile("true|false|-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][-+]?[0-9]+)?");
  private static final Pattern DECIMAL = Pattern.compile("[-+]?[0-9]{1,60}(?:\\.[0-9]{1,60})?");
  private static final int NAMES_LISTED_MAX = 20;

  private final Problems problems;
  private final boolean expected;

  /** An expected number need not fit its column; it then differs. */
  TestValues(Problems problems, boolean expected) {
    this.problems = problems;
    this.expected = expected;
  }

  /** The fields that the row has, under their columns' names. */
  Map<String, @Nullable Object> row(String owner, RowType columns, TestValue.Fields row) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    row.fields()
        .forEach(
            (name, value) -> {
              int index = indexOf(columns, name);
              if (index >= 0) {
                RowType.RowField column = columns.getFields().get(index);
                if (values.containsKey(column.getName())) {
                  problems.add(
                      value.place(),
                      "the row has \"%s\" twice. Keep one.".formatted(column.getName()));
                }
                values.put(column.getName(), read(column.getName(), column.getType(), value));
              } else if (expected || !isEmpty(value)) {
                problems.add(value.place(), noColumn(owner, name, columns));
              }
            });
    return values;
  }

  private @Nullable Object read(String column, LogicalType type, TestValue value) {
    if (value instanceof TestValue.Null) {
      return null;
    } else if (value instanceof TestValue.Scalar scalar && type.getChildren().isEmpty()) {
      return scalar(column, type, scalar.text(), scalar.place());
    } else if (type instanceof VarCharType) {
      return json(value);
    } else if (type instanceof RowType struct && value instanceof TestValue.Fields fields) {
      return row(column, struct, fields);
    } else if (type instanceof ArrayType array && value instanceof TestValue.Items list) {
      return list.items().stream().map(item -> read(column, array.getElementType(), item)).toList();
    } else if (type instanceof MapType map && value instanceof TestValue.Fields entries) {
      Map<@Nullable Object, @Nullable Object> read = new LinkedHashMap<>();
      entries
          .fields()
          .forEach(
              (key, item) ->
                  read.put(
                      new TestValues(problems, false)
                          .scalar(column, map.getKeyType(), key, item.place()),
                      read(column, map.getValueType(), item)));
      return read;
    }
    problems.add(
        value.place(),
        "%s takes %s."
            .formatted(
                column,
                type instanceof ArrayType
                    ? "a list, such as [1, 2]"
                    : type.getChildren().isEmpty()
                        ? "a single value"
                        : "a mapping, such as {a: 1}"));
    return null;
  }

  private @Nullable Object scalar(String column, LogicalType type, String text, Place place) {
    if (expected && type.is(LogicalTypeFamily.EXACT_NUMERIC) && DECIMAL.matcher(text).matches()) {
      return new BigDecimal(text);
    }
    try {
      Object value = TypedValues.of(column, type, text);
      if (value instanceof BigDecimal number
          && type instanceof DecimalType decimal
          && number.precision() > decimal.getPrecision()) {
        problems.add(
            place,
            "%s has too many digits for %s, a %s.".formatted(text, column, type.asSummaryString()));
      }
      return value;
    } catch (RefineryException e) {
      problems.add(place, String.valueOf(e.getMessage()));
      return null;
    }
  }

  /** Flink's internal form of a given value, in which the fields that were left out are null. */
  static @Nullable Object internal(LogicalType type, @Nullable Object value) {
    if (value instanceof Map<?, ?> fields && type instanceof RowType struct) {
      return GenericRowData.of(
          struct.getFields().stream()
              .map(field -> internal(field.getType(), fields.get(field.getName())))
              .toArray());
    } else if (value instanceof Map<?, ?> entries && type instanceof MapType map) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      entries.forEach(
          (key, item) ->
              converted.put(internal(map.getKeyType(), key), internal(map.getValueType(), item)));
      return new GenericMapData(converted);
    } else if (value instanceof List<?> items && type instanceof ArrayType array) {
      return new GenericArrayData(
          items.stream().map(item -> internal(array.getElementType(), item)).toArray());
    } else if (value instanceof BigDecimal number && type instanceof DecimalType decimal) {
      return DecimalData.fromBigDecimal(number, decimal.getPrecision(), decimal.getScale());
    } else if (value instanceof String text) {
      return StringData.fromString(text);
    } else if (value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    } else if (value instanceof LocalTime time) {
      return time.get(ChronoField.MILLI_OF_DAY);
    } else if (value instanceof LocalDateTime time) {
      return TimestampData.fromLocalDateTime(time);
    }
    return value instanceof Instant time ? TimestampData.fromInstant(time) : value;
  }

  /** As a producer would send it. */
  static String json(TestValue value) {
    return node(value).toString();
  }

  private static JsonNode node(TestValue value) {
    if (value instanceof TestValue.Fields fields) {
      ObjectNode object = NODES.objectNode();
      fields.fields().forEach((name, field) -> object.set(name, node(field)));
      return object;
    } else if (value instanceof TestValue.Items list) {
      return NODES.arrayNode().addAll(list.items().stream().map(TestValues::node).toList());
    } else if (value instanceof TestValue.Scalar scalar) {
      return !scalar.quoted() && JSON_LITERAL.matcher(scalar.text()).matches()
          ? NODES.rawValueNode(new RawValue(scalar.text()))
          : NODES.textNode(scalar.text());
    }
    return NODES.nullNode();
  }

  /** Whether it is a value that would give a source no column. */
  static boolean isEmpty(TestValue value) {
    return value instanceof TestValue.Null
        || (value instanceof TestValue.Items list
            && list.items().stream().allMatch(TestValues::isEmpty))
        || (value instanceof TestValue.Fields row
            && row.fields().values().stream().allMatch(TestValues::isEmpty));
  }

  static TestValue.Fields without(TestValue.Fields row, Predicate<String> dropped) {
    return new TestValue.Fields(
        row.place(), Maps.filterKeys(row.fields(), name -> !dropped.test(name)));
  }

  /** As for records, letter case does not count. */
  static int indexOf(RowType columns, String name) {
    return Iterables.indexOf(columns.getFieldNames(), name::equalsIgnoreCase);
  }

  static String noColumn(String owner, String name, RowType columns) {
    List<String> names = columns.getFieldNames();
    String hint = Spelling.didYouMean(name, names);
    if (hint.isEmpty() && !names.isEmpty() && names.size() <= NAMES_LISTED_MAX) {
      hint = " It has " + String.join(", ", names) + ".";
    }
    return "%s has no column \"%s\".%s".formatted(owner, name, hint);
  }
}
