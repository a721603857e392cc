package dev.refinery.job.plan;

import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that hold an integer which a double cannot carry. Tables of format 1 do not
 * say, and the records that would show it may have expired.
 */
final class ExactColumns {
  private final Set<String> paths = new TreeSet<>();
  private final Map<String, RowData.FieldGetter[]> getters = new HashMap<>();

  static Set<String> of(TableSnapshot table) {
    ExactColumns found = new ExactColumns();
    RowType columns = table.columns();
    table.forEach(row -> found.addFields("", columns, row));
    return found.paths;
  }

  private void addFields(String prefix, RowType struct, RowData row) {
    RowData.FieldGetter[] fields =
        getters.computeIfAbsent(prefix, any -> RowValues.getters(struct));
    for (int i = 0; i < fields.length; i++) {
      RowType.RowField field = struct.getFields().get(i);
      add(prefix + field.getName(), field.getType(), fields[i].getFieldOrNull(row));
    }
  }

  private void add(String path, LogicalType type, @Nullable Object value) {
    if (value instanceof Long integer) {
      if (new BigDecimal((double) integer).compareTo(BigDecimal.valueOf(integer)) != 0) {
        paths.add(path);
      }
    } else if (value instanceof RowData row && type instanceof RowType struct) {
      addFields(path + ".", struct, row);
    } else if (value instanceof ArrayData elements && type instanceof ArrayType array) {
      addAll(path, array.getElementType(), elements);
    } else if (value instanceof MapData entries && type instanceof MapType map) {
      addAll(path + ".value", map.getValueType(), entries.valueArray());
    }
  }

  private void addAll(String path, LogicalType type, ArrayData elements) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    for (int i = 0; i < elements.size(); i++) {
      add(path, type, getter.getElementOrNull(elements, i));
    }
  }
}
