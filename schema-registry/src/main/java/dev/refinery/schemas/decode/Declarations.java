package dev.refinery.schemas.decode;

import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.fields.Evidence;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.ValueType;
import java.util.Objects;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Marks fields with the types that a record's writer declared, and asks for the columns that those
 * need, whatever the record's values. Nothing is repeated while the declaration stays the same.
 */
final class Declarations {
  private static final long NONE = -1;

  private final SourceFields fields;
  private final Growth growth;
  private long serial;
  private long current = NONE;
  private boolean keyOnly;

  /** The declaration whose marks are in place, if it has all the columns that it needs. */
  private @Nullable RowType settled;

  Declarations(SourceFields fields, Growth growth) {
    this.fields = fields;
    this.growth = growth;
  }

  @SuppressWarnings(
      "ReferenceEquality") // Comparing two declarations costs as much as applying one.
  void apply(@Nullable RowType declared, boolean onlyKey) throws Fault {
    if (declared == null) {
      current = NONE;
    } else if (declared == settled && onlyKey == keyOnly) {
      current = serial;
    } else {
      settled = null;
      keyOnly = onlyKey;
      current = ++serial;
      declareFields(fields.root, declared, 1);
      settled = growth.isAsking() ? null : declared;
    }
  }

  /** For when fields have been dropped from the tree, and their marks with them. */
  void forget() {
    settled = null;
  }

  /** What the record declares the field's scalars or maps to be. */
  @Nullable ValueType of(Field field) {
    return field.writtenIn == current ? field.written : null;
  }

  private void declareFields(Field parent, RowType row, int depth) throws Fault {
    for (RowType.RowField declared : row.getFields()) {
      Field field = fields.named(parent, declared.getName());
      if ((!keyOnly || field.leadsToKey) && !fields.leavesOut(parent, field)) {
        declare(field, declared.getType(), depth);
      }
    }
  }

  private void declare(Field field, LogicalType type, int depth) throws Fault {
    int arrays = 0;
    LogicalType inner = type;
    while (inner instanceof ArrayType array) {
      arrays++;
      inner = array.getElementType();
    }
    int inside = depth + arrays + (inner.getChildren().isEmpty() ? 0 : 1);
    if (inside > JsonDocuments.MAX_DEPTH) {
      throw new Fault(
          Fault.Rule.TOO_LARGE,
          "the type of %s goes past the limit of %s levels"
              .formatted(field.path(), JsonDocuments.MAX_DEPTH));
    } else if (inner instanceof NullType) {
      // Empty arrays are values of a declared type, and text can hold whatever comes later.
      if (arrays > 0 && field.type == null) {
        growth.noteArrays(field, arrays);
        growth.needsColumn(field, Evidence.ANY_KIND, arrays);
      }
      return;
    }
    if (!(inner instanceof RowType)) {
      field.written = ValueType.of(inner);
      field.writtenIn = current;
    }
    int level = Math.max(arrays, field.pinnedArrays);
    ValueType known = field.type;
    if (known == null) {
      growth.noteArrays(field, arrays);
      declareNew(field, inner, level, inside);
      return;
    }
    field.readAs = known;
    int valuesBefore = growth.valuesWithoutColumn();
    if (level == field.arrays) {
      declareKnown(field, known, inner, inside);
    }
    if (!field.hasColumn() && known.kind() == Kind.MAP) {
      growth.sawObject(field, Evidence.ANY_KIND, 0, valuesBefore);
    } else if (!field.hasColumn()) {
      growth.needsColumn(field, Evidence.ANY_KIND, 0);
    }
  }

  private void declareNew(Field field, LogicalType type, int level, int depth) throws Fault {
    int valuesBefore = growth.valuesWithoutColumn();
    if (type instanceof RowType row) {
      boolean wasInsideText = growth.insideText;
      growth.insideText |= !field.evidence.allowsStruct();
      declareFields(field, row, depth);
      growth.insideText = wasInsideText;
      growth.sawObject(field, Kind.STRUCT.bit(), level, valuesBefore);
      return;
    }
    growth.noteDeclared(field, ValueType.of(type));
    if (type instanceof MapType map) {
      declare(fields.named(field, Field.MAP_VALUE), map.getValueType(), depth);
      growth.sawObject(field, Evidence.ANY_KIND, level, valuesBefore);
    } else {
      growth.needsColumn(field, Evidence.ANY_KIND, level);
    }
  }

  /** Where the types conflict, nothing changes, and each value is left to fit or not. */
  private void declareKnown(Field field, ValueType known, LogicalType type, int depth)
      throws Fault {
    if (type instanceof RowType row) {
      if (known.kind() == Kind.STRUCT) {
        declareFields(field, row, depth);
      }
      return;
    }
    if (!field.typePinned) {
      ValueType soFar = Objects.requireNonNullElse(field.tentative.declared(), known);
      ValueType both = soFar.join(ValueType.of(type));
      ValueType wider = both != null && fields.mayWiden(field, both.kind()) ? both : soFar;
      field.readAs = wider;
      if (!wider.equals(known)) {
        growth.needsWiderColumn(field);
        growth.noteDeclared(field, wider);
      }
    }
    if (type instanceof MapType map && known.kind() == Kind.MAP) {
      declare(fields.named(field, Field.MAP_VALUE), map.getValueType(), depth);
    }
  }
}
