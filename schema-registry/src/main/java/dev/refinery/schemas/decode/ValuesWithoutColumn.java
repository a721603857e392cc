package dev.refinery.schemas.decode;

import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Decoded;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The names under which records had a value but no column: {@code []}, {@code {}}, or anything in a
 * rejected record. Only such a record can decode to more than a null once that column exists.
 *
 * <p>Names are kept as marks, bits of a fixed number that several may share. The marks are stored.
 */
public final class ValuesWithoutColumn {
  public static final int MARKS = 4096;

  /**
   * Names without a column count toward the limit on columns, even in a value kept as text. So new
   * columns can take a record past it, unless it has few such names and the source has room.
   */
  private static final int FEW_NAMES = 500;

  private final BitSet marks = new BitSet();
  private final Set<Field> inRecord = new HashSet<>();
  private boolean wide;

  /**
   * Whether the records that left these marks under {@code before} decode to the same under {@code
   * after}, with nulls in its new fields.
   */
  public static boolean decodeAlike(BitSet marks, RowType before, RowType after) {
    return width(after) <= Growth.MAX_COLUMNS - FEW_NAMES && onlyGains(marks, before, after);
  }

  private static boolean onlyGains(BitSet marks, LogicalType from, LogicalType to) {
    if (from instanceof RowType before && to instanceof RowType after) {
      Map<String, LogicalType> gained = new HashMap<>();
      after.getFields().forEach(field -> gained.put(field.getName(), field.getType()));
      for (RowType.RowField field : before.getFields()) {
        LogicalType type = gained.remove(field.getName());
        if (type == null || !onlyGains(marks, field.getType(), type)) {
          return false;
        }
      }
      return gained.keySet().stream().noneMatch(name -> marks.get(markOf(name)));
    } else if (from instanceof ArrayType before && to instanceof ArrayType after) {
      return onlyGains(marks, before.getElementType(), after.getElementType());
    } else if (from instanceof MapType before && to instanceof MapType after) {
      return before.getKeyType().equals(after.getKeyType())
          && onlyGains(marks, before.getValueType(), after.getValueType());
    }
    return from.equals(to);
  }

  private static int width(LogicalType type) {
    return type.getChildren().stream().mapToInt(child -> 1 + width(child)).sum();
  }

  private static int markOf(String name) {
    return Math.floorMod(ColumnNames.fold(name).hashCode(), MARKS);
  }

  BitSet marks() {
    return (BitSet) marks.clone();
  }

  void note(Field field) {
    if (!field.marked) {
      inRecord.add(field);
    }
  }

  void noteWidth(int names) {
    wide |= names > FEW_NAMES;
  }

  /** An outgrown record is read again once it has its columns, so it does not count. */
  void finishRecord(Decoded decoded) {
    if (inRecord.isEmpty() && !wide) {
      return;
    }
    if (!(decoded instanceof Decoded.Outgrown)) {
      if (wide) {
        marks.set(0, MARKS);
      }
      for (Field field : inRecord) {
        field.marked = true;
        marks.set(markOf(field.name));
        marks.set(markOf(ColumnNames.derived(field.name)));
      }
    }
    inRecord.clear();
    wide = false;
  }
}
