package dev.refinery.schemas;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The tree of a source's fields: its recorded columns, with the project's pins and key applied. */
final class SourceFields {
  /** One part of the key. A dotted name without a column could be either of two fields. */
  record KeyPart(String name, List<Field> candidates) {}

  final Source source;
  final Field root;
  final List<KeyPart> key = new ArrayList<>();
  private int columnCount;

  SourceFields(Source source, RowType recorded) {
    this.source = source;
    this.root = Field.root(recorded);
    for (Pin pin : source.pins()) {
      attach(pin, root, pin.column());
    }
    for (String name : source.key()) {
      if (!isPosition(name)) {
        key.add(new KeyPart(name, scalarsNamed(name, recorded)));
      }
    }
    key.forEach(part -> part.candidates().forEach(SourceFields::markWayToKey));
    String orderBy = source.orderBy();
    if (orderBy != null && !isPosition(orderBy)) {
      scalarsNamed(orderBy, recorded);
    }
    recount();
  }

  /** The columns at any depth, counting those that the evidence so far would add. */
  int columnCount() {
    return columnCount;
  }

  void recount() {
    columnCount = count(root, true);
  }

  private static int count(Field parent, boolean struct) {
    int count = 0;
    for (Field child : parent.children()) {
      child.counted = struct && child.deservesColumn();
      count += child.counted ? 1 : 0;
      count += count(child, child.counted && child.inferredType().kind() == Kind.STRUCT);
    }
    return count;
  }

  private void attach(Pin pin, Field parent, String path) {
    Field literal = declare(parent, path);
    literal.namePinned = true;
    PinnedType type = pin.type();
    if (type != null) {
      literal.type = ValueType.of(type);
      literal.typePinned = true;
      literal.arrays = 0;
    }
    literal.patterns = pin.patterns().isEmpty() ? null : new TimePatterns(pin, source.place());
    Field step = literal;
    int dot = path.indexOf('.');
    if (dot > 0) {
      step = declare(parent, path.substring(0, dot));
      attach(pin, step, path.substring(dot + 1));
    } else {
      String prefix = pin.column().substring(0, pin.column().length() - path.length());
      for (String spelling : pin.from()) {
        parent.alias(
            spelling.substring(spelling.startsWith(prefix) ? prefix.length() : 0), literal);
      }
    }
    if (pin.required()) {
      parent.requirements.add(new Field.Requirement(pin.column(), step, literal));
    }
  }

  private List<Field> scalarsNamed(String path, RowType recorded) {
    List<List<String>> readings =
        FieldPath.find(recorded, path)
            .map(found -> List.of(found.names()))
            .orElseGet(() -> List.of(List.of(path.split("\\.", -1)), List.of(path)));
    List<Field> fields = new ArrayList<>();
    for (List<String> names : readings) {
      Field field = root;
      for (String name : names) {
        field = declare(field, name);
      }
      field.scalarOnly = true;
      fields.add(field);
    }
    return fields.stream().distinct().toList();
  }

  private static Field declare(Field parent, String name) {
    Field child = parent.child(name);
    child.declared = true;
    return child;
  }

  private static void markWayToKey(@Nullable Field field) {
    for (Field step = field; step != null; step = step.parent) {
      step.leadsToKey = true;
    }
  }

  private static boolean isPosition(String name) {
    return PositionColumns.ALL.contains(ColumnNames.fold(name));
  }
}
