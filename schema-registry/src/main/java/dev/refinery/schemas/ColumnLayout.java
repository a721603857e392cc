package dev.refinery.schemas;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Turns a tree of fields into columns: the recorded ones first, then new ones as first seen. */
final class ColumnLayout {
  private final ColumnNames names = new ColumnNames();

  private ColumnLayout() {}

  static List<RowType.RowField> of(Field root) {
    ColumnLayout layout = new ColumnLayout();
    layout.claimRecorded(root, "");
    return layout.columns(root, "");
  }

  private void claimRecorded(Field parent, String prefix) {
    for (Field field : parent.children()) {
      if (field.hasColumn()) {
        names.claim(prefix, field.name);
        claimRecorded(field, beneath(prefix + field.name, field));
      }
    }
  }

  private List<RowType.RowField> columns(Field parent, String prefix) {
    List<Field> fields =
        parent.children().stream()
            .filter(Field::deservesColumn)
            .sorted(Comparator.comparingLong(field -> field.hasColumn() ? -1 : field.firstSight))
            .toList();
    List<RowType.RowField> columns = new ArrayList<>();
    for (Field field : fields) {
      String name = field.name;
      if (!field.hasColumn() && !names.claim(prefix, name)) {
        name = ColumnNames.derived(name);
      }
      columns.add(new RowType.RowField(name, type(field, prefix + name)));
    }
    return columns;
  }

  private LogicalType type(Field field, String path) {
    ValueType inner = field.inferredType();
    LogicalType type =
        inner.kind() == Kind.STRUCT
            ? new RowType(columns(field, beneath(path, field)))
            : inner.scalarType();
    for (int i = 0; i < field.inferredArrays(); i++) {
      type = new ArrayType(type);
    }
    return type;
  }

  private static String beneath(String path, Field field) {
    return path + ColumnNames.ELEMENT.repeat(field.inferredArrays()) + ".";
  }
}
