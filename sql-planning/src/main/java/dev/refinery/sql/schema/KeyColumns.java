package dev.refinery.sql.schema;

import com.google.common.collect.Iterables;
import dev.refinery.rows.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** The columns of a key, or of a reference to one, each as the names on the way to its field. */
public record KeyColumns(List<List<String>> paths) {
  public static final KeyColumns NONE = new KeyColumns(List.of());

  public static KeyColumns of(List<String> columns) {
    return new KeyColumns(columns.stream().map(List::of).toList());
  }

  /**
   * The path of a column, or of {@code a.b}, in any letter case. It ends early at an array or a
   * map.
   */
  public static Optional<List<String>> find(RowType columns, String name) {
    return find(columns, List.of(name)).or(() -> find(columns, List.of(name.split("\\.", -1))));
  }

  private static Optional<List<String>> find(RowType columns, List<String> names) {
    List<String> path = new ArrayList<>();
    LogicalType type = columns;
    for (String name : names) {
      if (!(type instanceof RowType struct)) {
        return type.getChildren().isEmpty() ? Optional.empty() : Optional.of(path);
      }
      int position = Iterables.indexOf(struct.getFieldNames(), name::equalsIgnoreCase);
      if (position < 0) {
        return Optional.empty();
      }
      path.add(struct.getFieldNames().get(position));
      type = struct.getTypeAt(position);
    }
    return Optional.of(path);
  }

  public boolean isEmpty() {
    return paths.isEmpty();
  }

  /** As a project file would name them. */
  public List<String> names() {
    return paths.stream().map(path -> String.join(".", path)).toList();
  }

  /** The table's columns that are, or hold, these. */
  public List<String> topLevel() {
    return paths.stream().map(path -> path.get(0)).distinct().toList();
  }

  /** Where these are in rows of the given columns. */
  public List<RowKey.Part> in(RowType columns) {
    return paths.stream().map(path -> part(columns, path)).toList();
  }

  private static RowKey.Part part(RowType columns, List<String> path) {
    int position = columns.getFieldIndex(path.get(0));
    LogicalType type = columns.getTypeAt(position);
    RowData.FieldGetter outer = RowData.createFieldGetter(type.copy(true), position);
    if (path.size() == 1) {
      return new RowKey.Part(path.get(0), type, outer);
    }
    RowKey.Part inner = part((RowType) type, path.subList(1, path.size()));
    return new RowKey.Part(
        String.join(".", path),
        inner.type(),
        row ->
            outer.getFieldOrNull(row) instanceof RowData struct
                ? inner.getter().getFieldOrNull(struct)
                : null);
  }
}
