package dev.refinery.lake.read;

import dev.refinery.rows.RowValues;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.NaNUtil;
import org.jspecify.annotations.Nullable;

/** Finds a key's rows in just the files whose partition and bounds allow for it. */
public final class KeyLookup {
  /**
   * One column of a key.
   *
   * @param path the column, and the fields that lead from there to a nested one
   * @param value as {@link RowValues#toJava} gives it; for a struct, array or map, its text
   */
  public record Part(List<String> path, @Nullable Object value) {}

  private KeyLookup() {}

  /** The rows that have this key, as {@link RowValues#toJava} values. */
  public static List<List<@Nullable Object>> rows(TableSnapshot table, List<Part> key) {
    RowReader keys = table.reader(key.stream().map(part -> part.path().get(0)).distinct().toList());
    RowReader whole = table.reader();
    Expression filter =
        key.stream()
            .map(part -> filter(table.schema(), part))
            .reduce(Expressions.alwaysTrue(), Expressions::and);
    List<List<@Nullable Object>> rows = new ArrayList<>(1);
    for (FileScanTask file : table.files(filter)) {
      // Bounds often overlap, so the other columns are read only where the key turns up.
      if (!matches(keys, file, key).isEmpty()) {
        rows.addAll(matches(whole, file, key));
      }
    }
    return rows;
  }

  private static List<List<@Nullable Object>> matches(
      RowReader reader, FileScanTask file, List<Part> key) {
    RowType columns = reader.columns();
    Predicate<RowData> hasKey =
        key.stream().map(part -> test(columns, part)).reduce(row -> true, Predicate::and);
    Function<RowData, List<@Nullable Object>> toJava = RowValues.converter(columns);
    List<List<@Nullable Object>> rows = new ArrayList<>(1);
    reader.read(
        file,
        row -> {
          if (hasKey.test(row)) {
            rows.add(toJava.apply(row));
          }
        });
    return rows;
  }

  private static Predicate<RowData> test(RowType columns, Part part) {
    int column = columns.getFieldIndex(part.path().get(0));
    RowData.FieldGetter getter = RowValues.getters(columns)[column];
    List<String> fields = part.path().subList(1, part.path().size());
    return row -> {
      Object value = RowValues.toJava(columns.getTypeAt(column), getter.getFieldOrNull(row));
      for (String field : fields) {
        value = value instanceof Map<?, ?> struct ? struct.get(field) : null;
      }
      return Objects.deepEquals(
          value instanceof List || value instanceof Map ? RowValues.toText(value) : value,
          part.value());
    };
  }

  private static Expression filter(Schema schema, Part part) {
    String column = String.join(".", part.path());
    Object value = part.value();
    if (schema.findType(column).isNestedType()) {
      return Expressions.alwaysTrue();
    } else if (value == null) {
      return Expressions.isNull(column);
    }
    return NaNUtil.isNaN(value)
        ? Expressions.isNaN(column)
        : Expressions.equal(column, literal(value));
  }

  private static Object literal(Object value) {
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    } else if (value instanceof LocalTime time) {
      return DateTimeUtil.microsFromTime(time);
    } else if (value instanceof LocalDateTime timestamp) {
      return DateTimeUtil.microsFromTimestamp(timestamp);
    } else if (value instanceof Instant instant) {
      return DateTimeUtil.microsFromInstant(instant);
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
