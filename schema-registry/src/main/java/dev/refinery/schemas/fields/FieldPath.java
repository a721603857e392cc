package dev.refinery.schemas.fields;

import dev.refinery.schemas.record.ColumnNames;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The column that a name in {@code key} or {@code order_by} refers to. */
public final class FieldPath implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final LogicalType type;
  private final RowData.FieldGetter getter;
  private final @Nullable FieldPath rest;

  private FieldPath(RowType row, int position, @Nullable FieldPath rest) {
    this.name = row.getFields().get(position).getName();
    this.type = row.getTypeAt(position);
    this.getter = RowData.createFieldGetter(type.copy(true), position);
    this.rest = rest;
  }

  /** Ignores letter case. A top-level column with the whole name comes before a nested one. */
  public static Optional<FieldPath> find(RowType columns, String path) {
    Optional<FieldPath> literal = find(columns, List.of(path), true);
    // A column with a derived name came second, and must not take over the key.
    return literal
        .filter(found -> found.name.equalsIgnoreCase(path))
        .or(() -> find(columns, List.of(path.split("\\.", -1)), true))
        .or(() -> literal);
  }

  private static Optional<FieldPath> find(RowType row, List<String> names, boolean topLevel) {
    int found = positionOf(names.get(0), row.getFieldNames(), topLevel);
    if (found < 0) {
      return Optional.empty();
    }
    if (names.size() == 1) {
      return Optional.of(new FieldPath(row, found, null));
    }
    return row.getTypeAt(found) instanceof RowType struct
        ? find(struct, names.subList(1, names.size()), false)
            .map(rest -> new FieldPath(row, found, rest))
        : Optional.empty();
  }

  private static int positionOf(String name, List<String> columns, boolean topLevel) {
    List<String> folded = columns.stream().map(ColumnNames::fold).toList();
    return ColumnNames.candidates(name, topLevel).stream()
        .mapToInt(folded::indexOf)
        .filter(position -> position >= 0)
        .findFirst()
        .orElse(-1);
  }

  /** The top-level column that is, or holds, the field. */
  public String column() {
    return name;
  }

  public LogicalType type() {
    return rest == null ? type : rest.type();
  }

  /** Flink's internal value; null also where a struct on the way is null. */
  public @Nullable Object get(RowData row) {
    Object value = getter.getFieldOrNull(row);
    return rest == null || value == null ? value : rest.get((RowData) value);
  }

  /** The names on the way to the field, as its table spells them. */
  public List<String> names() {
    List<String> names = new ArrayList<>(List.of(name));
    if (rest != null) {
      names.addAll(rest.names());
    }
    return names;
  }
}
