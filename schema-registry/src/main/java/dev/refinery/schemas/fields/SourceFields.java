package dev.refinery.schemas.fields;

import dev.refinery.model.NumberPattern;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.TimePatterns;
import dev.refinery.schemas.values.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** The tree of a source's fields: its recorded columns, with the project's pins and key applied. */
public final class SourceFields {
  /** One part of the key. A dotted name without a column could be either of two fields. */
  public record KeyPart(String name, List<Field> candidates) {}

  public final Source source;
  public final Field root;
  public final List<KeyPart> key = new ArrayList<>();

  /** The readings of {@code order_by}. */
  public final List<Field> order = new ArrayList<>();

  /** As they were before the records that are being read. */
  public final Traits traits;

  /** Whether the columns are as they will stay, but for those that the project names. */
  public final boolean closed;

  /** The fields of Debezium's Kafka keys that the source's key leaves out. */
  public final Set<String> unkeyed = new TreeSet<>();

  private int columnCount;
  private long sights;
  private int spellingsMet;

  public SourceFields(Source source, RowType recorded, Traits traits) {
    this.source = source;
    this.traits = traits;
    closed = !source.evolve() && traits.hasRows();
    root = Field.root(recorded);
    recallTraits();
    for (Pin pin : source.pins()) {
      attach(pin, root, pin.column());
    }
    for (String name : source.key()) {
      if (!isPosition(name)) {
        key.add(keyPart(name, recorded));
      }
    }
    String orderBy = source.orderBy();
    if (orderBy != null && !isPosition(orderBy)) {
      order.addAll(declareScalars(orderBy));
      FieldPath.find(recorded, orderBy)
          .filter(found -> found.type() instanceof VarCharType)
          .map(found -> declare(found.names()))
          .filter(text -> !text.typePinned)
          .ifPresent(text -> text.orderPins = new OrderPins());
    }
    if (source.deletesByMark()) {
      declare(root, Source.DELETED);
    }
    recount();
  }

  private void recallTraits() {
    if (traits.placeholders()) {
      root.recall(Trait.PLACEHOLDERS);
    }
    for (Field field : root.tree().toList()) {
      if (traits.exact().contains(field.path())) {
        field.recall(Trait.EXACT);
      }
      if (traits.cut().contains(field.path())) {
        field.recall(Trait.CUT);
      }
    }
  }

  /** Whether the field's values are for the raw table alone. */
  public boolean leavesOut(Field parent, Field field) {
    return closed && parent.hasColumn() && !field.hasColumn() && !field.declared;
  }

  /** Whether the field's column may take the place of one of its type. */
  public boolean mayWiden(Field field, Kind wider) {
    return !closed && !(wider.isFloating() && field.staysExact());
  }

  /** The columns at any depth, counting those that the evidence so far would add. */
  public int columnCount() {
    return columnCount;
  }

  /** The field that a name in raw data stands for. */
  public Field named(Field parent, String spelling) throws Fault {
    Field known = parent.knownAs(spelling);
    return known == null ? meet(parent, spelling) : known;
  }

  private Field meet(Field parent, String spelling) throws Fault {
    if (spelling.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new Fault(Fault.Rule.MALFORMED, "a field's name is not valid Unicode");
    }
    spellingsMet++;
    Field field = parent.meet(spelling);
    if (field.firstSight == Long.MAX_VALUE) {
      field.firstSight = sights++;
      if (!field.hasColumn() && !field.namePinned && field.name.equalsIgnoreCase(spelling)) {
        field.name = spelling;
      }
    }
    return field;
  }

  /** Drops the fields that need no column, once that many names have been met; true if it did. */
  public boolean forgetBeyond(int spellings) {
    if (spellingsMet <= spellings) {
      return false;
    }
    root.forgetUnused();
    spellingsMet = 0;
    return true;
  }

  public void recount() {
    columnCount = count(root, true);
  }

  private static int count(Field parent, boolean struct) {
    int count = 0;
    for (Field child : parent.children()) {
      child.counted = struct && child.deservesColumn();
      count += child.counted ? 1 : 0;
      count += count(child, child.counted && child.inferredType().kind().holdsFields());
    }
    return count;
  }

  private void attach(Pin pin, Field parent, String path) {
    Field literal = declare(parent, path);
    literal.namePinned = true;
    pinType(pin, literal, pin.type());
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

  private void pinType(Pin pin, Field field, @Nullable PinnedType pinned) {
    PinnedType type = pinned;
    int arrays = 0;
    while (type instanceof PinnedType.ArrayOf array) {
      arrays++;
      type = array.element();
    }
    field.pinnedArrays = arrays;
    if (type == null) {
      field.evidence = field.evidence.withArrays(arrays);
      field.tentative = field.evidence;
    } else {
      field.type = ValueType.of(type);
      field.typePinned = true;
      field.arrays = arrays;
    }
    if (type instanceof PinnedType.MapOf map) {
      Field values = declare(field, Field.MAP_VALUE);
      // A pin of the values' own comes first.
      if (!values.typePinned) {
        pinType(pin, values, map.value());
      }
    } else if (!pin.patterns().isEmpty() && !pin.hasDebeziumPattern()) {
      field.numberPattern = NumberPattern.like(pin.patterns().get(0)).orElse(null);
      field.patterns =
          field.numberPattern == null
              ? new TimePatterns(pin, source.place().of("columns").of(pin.column()))
              : null;
    }
  }

  /** Both readings of a dotted name, so that what is rejected stays so once one has a column. */
  private List<Field> declareScalars(String path) {
    List<Field> readings = List.of(declare(List.of(path.split("\\.", -1))), declare(root, path));
    readings.forEach(field -> field.scalarOnly = true);
    return readings.stream().distinct().toList();
  }

  private KeyPart keyPart(String name, RowType recorded) {
    List<Field> readings = declareScalars(name);
    readings.forEach(SourceFields::markWayToKey);
    return new KeyPart(
        name,
        FieldPath.find(recorded, name)
            .map(found -> List.of(declare(found.names())))
            .orElse(readings));
  }

  private Field declare(List<String> names) {
    Field field = root;
    for (String name : names) {
      field = declare(field, name);
    }
    return field;
  }

  public static Field declare(Field parent, String name) {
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
