package dev.refinery.schemas.fields;

import dev.refinery.model.NumberPattern;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.values.CellSpelling;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.TimePatterns;
import dev.refinery.schemas.values.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A place in a source's records, with or without a column. Arrays are not places: the fields of an
 * array's objects hang directly beneath it. The reader keeps its marks here to save lookups.
 */
public final class Field {
  /** The one field beneath a map, which stands for all its values. */
  public static final String MAP_VALUE = "value";

  private static final int NO_SLOT = -1;

  /** A required pin, met by the first part of its path or by one field that has the whole name. */
  public record Requirement(String pin, Field step, Field literal) {}

  public final @Nullable Field parent;
  public final List<Requirement> requirements = new ArrayList<>();

  /** The position in the enclosing row. */
  public final int slot;

  public String name;

  /** Null until a column or a pin gives it. */
  public @Nullable ValueType type;

  /** How many arrays the column's values are inside. */
  public int arrays;

  /** How many recorded columns are directly beneath. */
  public int width;

  /** Whether the project names this field or one beneath it. */
  boolean declared;

  boolean namePinned;

  /** Whether a pin gives it other spellings, of which a record may have several but fill one. */
  public boolean aliased;

  public boolean typePinned;
  public @Nullable TimePatterns patterns;
  public @Nullable NumberPattern numberPattern;

  /** How many arrays a pin puts around a value that comes without them. */
  public int pinnedArrays;

  /** What the declaration numbered {@link #writtenIn} gives as the type. */
  public @Nullable ValueType written;

  /** The column's type once that declaration has widened it. */
  public @Nullable ValueType readAs;

  public long writtenIn;

  /** Whether this is part of the key or {@code order_by}. */
  public boolean scalarOnly;

  public boolean leadsToKey;

  /** Whether the source's count of columns includes this field. */
  public boolean counted;

  /** Whether {@code ValuesWithoutColumn} has it. */
  public boolean marked;

  public Evidence evidence = Evidence.NONE;

  /** The evidence including the record being read, which may yet be rejected. */
  public Evidence tentative = Evidence.NONE;

  public @Nullable Lookalike lookalike;

  /** Set for an {@code order_by} whose column is text without a pin. */
  public @Nullable OrderPins orderPins;

  /** What the header of the record being read says about this place. */
  public @Nullable Spellings spelled;

  public long firstSight = Long.MAX_VALUE;

  // Serial numbers of the last object or record in which each thing happened.
  public long namedIn;
  public long filledIn;
  public long addedIn;
  public long keyedIn;

  private final Map<String, Field> children = new LinkedHashMap<>();
  private final Map<String, Field> aliases = new HashMap<>();
  private final Map<String, Field> spellings = new HashMap<>();

  private Field(@Nullable Field parent, String name, int slot) {
    this.parent = parent;
    this.name = name;
    this.slot = slot;
  }

  static Field root(RowType columns) {
    return recorded(null, "", 0, columns);
  }

  private static Field recorded(@Nullable Field parent, String name, int slot, LogicalType type) {
    Field field = new Field(parent, name, slot);
    LogicalType inner = type;
    while (inner instanceof ArrayType array) {
      field.arrays++;
      inner = array.getElementType();
    }
    field.type = ValueType.of(inner);
    if (inner instanceof RowType row) {
      for (RowType.RowField column : row.getFields()) {
        field.children.put(
            ColumnNames.fold(column.getName()),
            recorded(field, column.getName(), field.width++, column.getType()));
      }
    } else if (inner instanceof MapType map) {
      field.children.put(MAP_VALUE, recorded(field, MAP_VALUE, 0, map.getValueType()));
    }
    return field;
  }

  /** Takes its {@link #spelled} from its parent's, by the name that the record has for it. */
  public void spell(Field outer, String nameInRecord) {
    spelled = outer.spelled == null ? null : outer.spelled.inner(nameInRecord);
  }

  /** How the record's file writes this field; null if the plain rules read it. */
  public @Nullable CellSpelling spelling() {
    return spelled == null ? null : spelled.own();
  }

  public boolean hasColumn() {
    return slot != NO_SLOT;
  }

  /** Whether the field is a column once inference ends, given that its parent is a struct. */
  public boolean deservesColumn() {
    // Only data can tell whether a dotted pin means a nested field or a name with a dot.
    return hasColumn() || evidence.valued() || (isWhollyPinned() && !name.contains("."));
  }

  private boolean isWhollyPinned() {
    Field values = children.get(MAP_VALUE);
    return typePinned
        && type != null
        && (type.kind() != Kind.MAP || (values != null && values.isWhollyPinned()));
  }

  public ValueType inferredType() {
    if (type == null) {
      return evidence.type();
    }
    return typePinned || isOverruled() ? type : evidence.widened(type);
  }

  /** Whether it must not widen to double, which would merge its values or lose some. */
  public boolean staysExact() {
    return scalarOnly || tentative.has(Trait.EXACT);
  }

  /** Whether a record made it a double, before another showed that it must stay exact. */
  public boolean isOverruled() {
    return type != null
        && evidence.has(Trait.EXACT)
        && !type.kind().isFloating()
        && evidence.widened(type).kind().isFloating();
  }

  /** For what earlier runs have found. */
  void recall(Trait trait) {
    evidence = evidence.with(trait);
    tentative = evidence;
  }

  /** This field and all beneath it. */
  public Stream<Field> tree() {
    return Stream.concat(Stream.of(this), children.values().stream().flatMap(Field::tree));
  }

  public int inferredArrays() {
    if (type == null) {
      return evidence.nesting();
    }
    return typePinned || pinnedArrays > 0 ? arrays : Math.max(arrays, evidence.arrays());
  }

  public boolean holdsKeyOrOrder() {
    return scalarOnly || children.values().stream().anyMatch(Field::holdsKeyOrOrder);
  }

  public Collection<Field> children() {
    return children.values();
  }

  /** The child that this exact spelling has led to before. */
  @Nullable Field knownAs(String spelling) {
    return spellings.get(spelling);
  }

  /** Finds or makes the child for a spelling in raw data, and remembers the spelling. */
  public Field meet(String spelling) {
    Field alias = aliases.get(ColumnNames.fold(spelling));
    Field child = alias == null ? child(spelling) : alias;
    spellings.put(spelling, child);
    return child;
  }

  /** The child that {@link #meet} would find; this makes and remembers nothing. */
  @Nullable Field find(String spelling) {
    Field known = spellings.get(spelling);
    return known != null
        ? known
        : aliases.getOrDefault(
            ColumnNames.fold(spelling), existing(ColumnNames.usable(spelling, parent == null)));
  }

  public Field child(String spelling) {
    String usable = ColumnNames.usable(spelling, parent == null);
    Field child = existing(usable);
    if (child == null) {
      child = new Field(this, usable, NO_SLOT);
      children.put(ColumnNames.fold(usable), child);
    }
    return child;
  }

  private @Nullable Field existing(String usable) {
    return children.getOrDefault(
        ColumnNames.fold(usable), children.get(ColumnNames.derived(usable)));
  }

  void alias(String spelling, Field child) {
    aliases.put(ColumnNames.fold(spelling), child);
    child.aliased = true;
  }

  /** Drops what is only remembered for speed, here and beneath. */
  void forgetUnused() {
    spellings.clear();
    children.values().removeIf(child -> !child.declared && !child.deservesColumn());
    children.values().forEach(Field::forgetUnused);
  }

  /** The name by which a pin refers to this field. */
  public String path() {
    return parent == null || parent.parent == null ? name : parent.path() + "." + name;
  }
}
