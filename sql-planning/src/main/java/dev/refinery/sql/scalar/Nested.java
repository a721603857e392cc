package dev.refinery.sql.scalar;

import dev.refinery.rows.RowValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.MapDataSerializer;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads and builds arrays, maps and structs. */
public final class Nested {
  private Nested() {}

  /** Maps a part that is not null. {@code index} is that of its type among the whole's children. */
  interface PartMapper {
    @Nullable Object apply(int index, Object part);
  }

  public static List<@Nullable Object> elements(LogicalType type, ArrayData array) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type);
    List<@Nullable Object> elements = new ArrayList<>(array.size());
    for (int i = 0; i < array.size(); i++) {
      elements.add(getter.getElementOrNull(array, i));
    }
    return elements;
  }

  static Object map(LogicalType from, LogicalType to, Object value, PartMapper mapper) {
    if (from instanceof RowType struct) {
      RowData.FieldGetter[] getters = RowValues.getters(struct);
      GenericRowData row = new GenericRowData(getters.length);
      for (int i = 0; i < getters.length; i++) {
        Object field = getters[i].getFieldOrNull((RowData) value);
        row.setField(i, field == null ? null : mapper.apply(i, field));
      }
      return row;
    } else if (from instanceof ArrayType) {
      return new GenericArrayData(mapElements(from, 0, (ArrayData) value, mapper).toArray());
    }
    MapData map = (MapData) value;
    return toMap(
        to,
        RowValues.zip(
            mapElements(from, 0, map.keyArray(), mapper),
            mapElements(from, 1, map.valueArray(), mapper)));
  }

  /** Flink's code finds a key of any type only in a binary map. */
  static MapData toMap(LogicalType type, Map<?, ?> entries) {
    return new MapDataSerializer(type.getChildren().get(0), type.getChildren().get(1))
        .toBinaryMap(new GenericMapData(entries));
  }

  private static List<@Nullable Object> mapElements(
      LogicalType whole, int index, ArrayData array, PartMapper mapper) {
    List<@Nullable Object> elements = elements(whole.getChildren().get(index), array);
    elements.replaceAll(element -> element == null ? null : mapper.apply(index, element));
    return elements;
  }
}
