package dev.refinery.lake.rows;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.jspecify.annotations.Nullable;

/** Selects a table's key from its rows, as bytes that are equal when the values are. */
public final class RowKey implements KeySelector<RowData, RowData> {
  private static final long serialVersionUID = 1L;
  private static final RowType HASH = RowType.of(new VarBinaryType(VarBinaryType.MAX_LENGTH));

  /** One column of a key, which may lie inside a struct. */
  public record Part(String name, LogicalType type, RowData.FieldGetter getter)
      implements Serializable {}

  private final RowType columns;
  private final List<Part> parts;
  private transient @Nullable RowDataSerializer serializer;
  private transient @Nullable RowHasher hasher;

  /** With no parts, the whole row is the key. */
  public RowKey(RowType columns, List<Part> parts) {
    this.columns = columns;
    this.parts = List.copyOf(parts);
  }

  public static RowKey of(RowType columns, List<String> names) {
    RowData.FieldGetter[] getters = RowValues.getters(columns);
    List<Part> parts = new ArrayList<>();
    for (String name : names) {
      int index = columns.getFieldIndex(name);
      parts.add(new Part(name, columns.getTypeAt(index), getters[index]));
    }
    return new RowKey(columns, parts);
  }

  public boolean isWholeRow() {
    return parts.isEmpty();
  }

  public InternalTypeInfo<RowData> type() {
    return InternalTypeInfo.of(
        isWholeRow()
            ? HASH
            : RowType.of(parts.stream().map(Part::type).toArray(LogicalType[]::new)));
  }

  @Override
  public RowData getKey(RowData row) {
    if (serializer == null) {
      serializer = type().toRowSerializer();
      hasher = isWholeRow() ? new RowHasher(columns) : null;
    }
    GenericRowData key = new GenericRowData(Math.max(1, parts.size()));
    if (hasher != null) {
      key.setField(0, hasher.hash(row).asBytes());
    }
    for (int i = 0; i < parts.size(); i++) {
      key.setField(i, parts.get(i).getter().getFieldOrNull(row));
    }
    return serializer.toBinaryRow(key).copy();
  }

  /** A selected key for a message, such as {@code (sale = 7, line = 2)}. */
  public String describe(RowData key) {
    RowData.FieldGetter[] getters = RowValues.getters(type().toRowType());
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < parts.size(); i++) {
      Object value = RowValues.toJava(parts.get(i).type(), getters[i].getFieldOrNull(key));
      text.add(parts.get(i).name() + " = " + (value == null ? "NULL" : RowValues.toText(value)));
    }
    return text.toString();
  }
}
