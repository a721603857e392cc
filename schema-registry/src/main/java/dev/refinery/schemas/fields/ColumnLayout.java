package dev.refinery.schemas.fields;

import dev.refinery.model.Source;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.ColumnNames.Prefix;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Turns a tree of fields into columns: the recorded ones first, then new ones as first seen. */
public final class ColumnLayout {
  private final ColumnNames names = new ColumnNames();

  private final Map<Field, String> given = new HashMap<>();
  private final List<RowType.RowField> columns;

  public ColumnLayout(Field root) {
    claimRecorded(root, Prefix.TOP);
    columns = columns(root, Prefix.TOP);
  }

  /** The recorded columns with the types that pins give them, then pinned columns they lack. */
  public static RowType withPins(Source source, RowType recorded) {
    return new RowType(
        recorded.isNullable(),
        new ColumnLayout(new SourceFields(source, recorded, Traits.NONE).root).columns());
  }

  public List<RowType.RowField> columns() {
    return columns;
  }

  /** As {@link Field#path} gives it once the field has its column; null if it gets none. */
  public @Nullable String path(Field field) {
    String name = given.get(field);
    return name == null || field.parent == null || field.parent.parent == null
        ? name
        : path(field.parent) + "." + name;
  }

  private void claimRecorded(Field parent, Prefix prefix) {
    for (Field field : parent.children()) {
      if (field.hasColumn()) {
        claim(prefix, field.name, field);
        claimRecorded(field, prefix.beneath(field.name, field.inferredArrays()));
      }
    }
  }

  private List<RowType.RowField> columns(Field parent, Prefix prefix) {
    List<Field> fields =
        parent.children().stream()
            .filter(Field::deservesColumn)
            .sorted(Comparator.comparingLong(field -> field.hasColumn() ? -1 : field.firstSight))
            .toList();
    List<RowType.RowField> laidOut = new ArrayList<>();
    for (Field field : fields) {
      String name = field.name;
      if (!field.hasColumn() && !claim(prefix, name, field)) {
        name = ColumnNames.derived(name);
      }
      given.put(field, name);
      laidOut.add(
          new RowType.RowField(name, type(field, prefix.beneath(name, field.inferredArrays()))));
    }
    return laidOut;
  }

  /** Iceberg names a map's keys and values as if they were its fields. */
  private boolean claim(Prefix prefix, String name, Field field) {
    if (!names.claim(prefix, name)) {
      return false;
    }
    Prefix beneath = prefix.beneath(name, field.inferredArrays());
    return field.inferredType().kind() != Kind.MAP
        || (names.claim(beneath, "key") && names.claim(beneath, Field.MAP_VALUE));
  }

  private LogicalType type(Field field, Prefix beneath) {
    ValueType inner = field.inferredType();
    LogicalType type =
        switch (inner.kind()) {
          case STRUCT -> new RowType(columns(field, beneath));
          case MAP -> {
            Field values = field.child(Field.MAP_VALUE);
            given.put(values, Field.MAP_VALUE);
            yield new MapType(
                ValueType.of(inner.key()).scalarType().copy(false),
                type(values, beneath.beneath(Field.MAP_VALUE, values.inferredArrays())));
          }
          default -> inner.scalarType();
        };
    for (int i = 0; i < field.inferredArrays(); i++) {
      type = new ArrayType(type);
    }
    return type;
  }
}
