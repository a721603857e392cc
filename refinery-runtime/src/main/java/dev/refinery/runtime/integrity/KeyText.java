package dev.refinery.runtime.integrity;

import dev.refinery.rows.RowKey;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.functions.SurrogateKey;
import dev.refinery.sql.schema.KeyColumns;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A key as {@code missing_key} shows it: one value as text, several as a JSON array. Rows find
 * their parents by it too, so equal numbers of any types have the same text.
 */
record KeyText(List<RowKey.Part> parts) implements Serializable {

  KeyText(KeyColumns key, RowType columns) {
    this(key.in(columns));
  }

  /** Null where any part is, since such a row refers to nothing. */
  @Nullable StringData of(RowData row) {
    List<Object> values = new ArrayList<>(parts.size());
    for (RowKey.Part part : parts) {
      Object value = RowValues.toJava(part.type(), part.getter().getFieldOrNull(row));
      if (value == null) {
        return null;
      }
      values.add(SurrogateKey.byValue(value));
    }
    return StringData.fromString(RowValues.toText(values.size() == 1 ? values.get(0) : values));
  }
}
