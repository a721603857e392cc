package dev.refinery.rows;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Selects a key from rows, as bytes that are equal when the values are. */
public final class RowKey implements KeySelector<RowData, Packed> {
  private static final long serialVersionUID = 1L;

  /** One column of a key, which may lie inside a struct. */
  public record Part(String name, LogicalType type, RowData.FieldGetter getter)
      implements Serializable {}

  private final Part[] parts;
  private final RowFormat format;

  /** With no parts, the whole row is the key. */
  public RowKey(RowType columns, List<Part> parts) {
    this.parts = parts.toArray(Part[]::new);
    format =
        new RowFormat(
            parts.isEmpty()
                ? columns
                : RowType.of(parts.stream().map(Part::type).toArray(LogicalType[]::new)));
  }

  public static RowKey of(RowType columns, List<String> names) {
    return at(columns, names.stream().map(columns::getFieldIndex).toList());
  }

  public static RowKey at(RowType columns, List<Integer> positions) {
    RowData.FieldGetter[] getters = RowValues.getters(columns);
    List<Part> parts = new ArrayList<>();
    for (int at : positions) {
      parts.add(new Part(columns.getFieldNames().get(at), columns.getTypeAt(at), getters[at]));
    }
    return new RowKey(columns, parts);
  }

  public boolean isWholeRow() {
    return parts.length == 0;
  }

  @Override
  public Packed getKey(RowData row) {
    if (isWholeRow()) {
      return new Packed(format.hash(row).asBytes());
    }
    GenericRowData key = new GenericRowData(parts.length);
    for (int i = 0; i < parts.length; i++) {
      key.setField(i, parts[i].getter().getFieldOrNull(row));
    }
    return format.pack(key);
  }

  /** Whether a row with this key goes to that subtask. */
  public boolean leadsTo(TaskInfo task, RowData row) {
    return task.getIndexOfThisSubtask()
        == subtaskOf(getKey(row), task.getNumberOfParallelSubtasks());
  }

  /** Stored files are shared out by this too. */
  public static int subtaskOf(Packed key, int subtasks) {
    return subtasks == 1 ? 0 : KeyGroupRangeAssignment.assignToKeyGroup(key, subtasks);
  }

  /** A selected key for a message, such as {@code (sale = 7, line = 2)}. */
  public String describe(Packed key) {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < parts.length; i++) {
      Object value = RowValues.toJava(parts[i].type(), format.unpack(key).getField(i));
      text.add(parts[i].name() + " = " + (value == null ? "NULL" : RowValues.toText(value)));
    }
    return text.toString();
  }
}
