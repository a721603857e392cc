package dev.refinery.sql.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Finds, picks and adds the fields of row types. */
public final class Fields {
  private Fields() {}

  /** The columns of a stream of Flink's internal rows. */
  public static RowType of(TypeInformation<?> stream) {
    return ((InternalTypeInfo<?>) stream).toRowType();
  }

  /** The columns that have these names, in this order. */
  public static RowType only(List<String> names, RowType columns) {
    return new RowType(
        names.stream().map(columns::getFieldIndex).map(columns.getFields()::get).toList());
  }

  /** As a project file names them: {@code a}, and {@code a.b} for a field of that struct. */
  public static List<String> paths(RowType columns) {
    List<String> paths = new ArrayList<>();
    for (RowType.RowField field : columns.getFields()) {
      paths.add(field.getName());
      if (field.getType() instanceof RowType struct) {
        paths(struct).forEach(path -> paths.add(field.getName() + "." + path));
      }
    }
    return paths;
  }

  public static Stream<String> names(LogicalType type) {
    return Stream.concat(
        type instanceof RowType struct ? struct.getFieldNames().stream() : Stream.empty(),
        type.getChildren().stream().flatMap(Fields::names));
  }

  /** Whether some array in it has structs with this one field. */
  public static boolean hasElementsOfOnly(String field, LogicalType type) {
    return (type instanceof ArrayType array
            && array.getElementType() instanceof RowType struct
            && struct.getFieldNames().equals(List.of(field)))
        || type.getChildren().stream().anyMatch(child -> hasElementsOfOnly(field, child));
  }

  /** The type once a field of this name has come in every struct. */
  public static LogicalType withEverywhere(String name, LogicalType type) {
    if (type instanceof ArrayType array) {
      return new ArrayType(withEverywhere(name, array.getElementType()));
    } else if (type instanceof MapType map) {
      return new MapType(map.getKeyType(), withEverywhere(name, map.getValueType()));
    } else if (type instanceof RowType struct) {
      return with(
          name,
          new RowType(
              struct.getFields().stream()
                  .map(it -> new RowType.RowField(it.getName(), withEverywhere(name, it.getType())))
                  .toList()));
    }
    return type;
  }

  /** The first's columns, then those that only the second has. */
  public static RowType union(RowType first, RowType second) {
    Stream<RowType.RowField> others =
        second.getFields().stream().filter(field -> first.getFieldIndex(field.getName()) < 0);
    return new RowType(Stream.concat(first.getFields().stream(), others).toList());
  }

  /** With a text column of this name, unless it has one. */
  static RowType with(String name, RowType columns) {
    List<RowType.RowField> fields = new ArrayList<>(columns.getFields());
    if (columns.getFieldIndex(name) < 0) {
      fields.add(new RowType.RowField(name, VarCharType.STRING_TYPE));
    }
    return new RowType(fields);
  }
}
