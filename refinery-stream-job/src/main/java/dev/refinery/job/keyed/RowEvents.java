package dev.refinery.job.keyed;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawRecords;
import dev.refinery.rows.RowShape;
import dev.refinery.rows.RowValues;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that stand for {@link RowEvent}s: a source's columns, and two more. They travel from the
 * ingest to the writer, and the source's tombstones table has those that may yet matter.
 */
public final class RowEvents implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final List<RowType.RowField> EXTRA =
      List.of(
          new RowType.RowField("_debezium_event", VarCharType.STRING_TYPE),
          new RowType.RowField("_debezium_unavailable", new ArrayType(VarCharType.STRING_TYPE)));

  private final int firstPosition;
  private final int width;
  private final boolean timed;
  private final List<String> dataColumns;
  private final Set<String> ordering;
  private final Set<String> keyColumns;

  public RowEvents(SourcePlan plan) {
    dataColumns = plan.dataColumns().getFieldNames();
    firstPosition = dataColumns.size();
    width = plan.columns().getFieldCount();
    timed = plan.source().format().isDebezium();
    ordering = plan.orderingColumns();
    keyColumns = plan.keyColumns();
  }

  public static RowType columns(SourcePlan plan) {
    return new RowType(
        false, Stream.concat(plan.columns().getFields().stream(), EXTRA.stream()).toList());
  }

  /** A row of the source's table. */
  public static GenericRowData tableRow(Object[] values, RowData raw, @Nullable Long micros) {
    GenericRowData placed = RawRecords.withPosition(values, raw);
    GenericRowData row = copy(placed, placed.getArity() + 1);
    if (micros != null) {
      row.setField(placed.getArity(), RowValues.fromMicros(micros));
    }
    return row;
  }

  /** From a row of the source's table. */
  public static GenericRowData toRow(
      RowEvent.Kind kind, GenericRowData row, List<String> unavailable) {
    GenericRowData event = copy(row, row.getArity() + EXTRA.size());
    event.setField(row.getArity(), StringData.fromString(kind.name().toLowerCase(Locale.ROOT)));
    event.setField(
        row.getArity() + 1,
        new GenericArrayData(unavailable.stream().map(StringData::fromString).toArray()));
    if (kind == RowEvent.Kind.TRUNCATE) {
      event.setRowKind(SpoolingWriter.TRUNCATE);
    }
    return event;
  }

  /** Turns the rows of a source's table, or of its tombstones table, back into events. */
  public static Function<RowData, RowData> fromStored(RowType stored, SourcePlan plan) {
    boolean areEvents = stored.getFieldIndex(EXTRA.get(0).getName()) >= 0;
    Function<RowData, GenericRowData> widen =
        RowShape.converter(stored, areEvents ? columns(plan) : plan.columns());
    RowEvent.Kind kind =
        stored.getFieldIndex(Tombstones.DELETED) >= 0 ? RowEvent.Kind.DELETE : RowEvent.Kind.ROW;
    RowEvents events = new RowEvents(plan);
    return row -> {
      GenericRowData wide = widen.apply(row);
      GenericRowData event = areEvents ? wide : toRow(kind, wide, List.of());
      event.setRowKind(
          events.kindOf(event) == RowEvent.Kind.TRUNCATE
              ? SpoolingWriter.TRUNCATE
              : SpoolingWriter.STORED);
      return event;
    };
  }

  /**
   * Tells the rows that {@link #fromStored} takes. Until its first placeholder, a source of
   * flattened events has the tombstones table of any other.
   */
  public static Predicate<RowData> standsForEvent(RowType stored) {
    int deleted = stored.getFieldIndex(Tombstones.DELETED);
    return (Predicate<RowData> & Serializable) row -> deleted < 0 || row.getBoolean(deleted);
  }

  /** Tells the stored events that remove rows. */
  static Predicate<RowData> deletes(RowType stored) {
    int kind = stored.getFieldIndex(EXTRA.get(0).getName());
    return row ->
        EnumSet.of(RowEvent.Kind.DELETE, RowEvent.Kind.FINAL_DELETE, RowEvent.Kind.TRUNCATE)
            .contains(kindAt(row, kind));
  }

  private static RowEvent.Kind kindAt(RowData row, int column) {
    return RowEvent.Kind.valueOf(row.getString(column).toString().toUpperCase(Locale.ROOT));
  }

  public RowEvent.Kind kindOf(RowData row) {
    return kindAt(row, width);
  }

  /** The event keeps the row, so the row must not be one that is reused. */
  public RowEvent read(GenericRowData row) {
    TimestampData time = timed ? (TimestampData) row.getField(width - 1) : null;
    return RowEvent.of(kindOf(row), row, firstPosition, time, row.getArray(width + 1));
  }

  /** The event with no more of its data than its key and, if it still counts, its order_by. */
  RowEvent spent(RowEvent event, boolean keepsOrder) {
    GenericRowData row = only(keepsOrder ? ordering : keyColumns, event.row());
    RowEvent.Kind kind = event.isDelete() ? RowEvent.Kind.SPENT_DELETE : RowEvent.Kind.SPENT_ROW;
    return read(toRow(kind, row, List.of()));
  }

  /** From a row of the source's table. */
  public GenericRowData rejected(GenericRowData row, List<String> unavailable, boolean creates) {
    RowEvent.Kind kind = creates ? RowEvent.Kind.REJECTED_CREATE : RowEvent.Kind.REJECTED;
    return toRow(kind, onlyKey(row), unavailable);
  }

  /** A row of the source's table, with no data but its key. */
  public GenericRowData onlyKey(GenericRowData row) {
    return only(keyColumns, row);
  }

  RowEvent as(RowEvent.Kind kind, RowEvent event) {
    return read(toRow(kind, tableRow(event), event.unavailable()));
  }

  private GenericRowData only(Set<String> columns, GenericRowData whole) {
    GenericRowData row = copy(whole, width);
    for (int i = 0; i < firstPosition; i++) {
      if (!columns.contains(dataColumns.get(i))) {
        row.setField(i, null);
      }
    }
    return row;
  }

  /** A new row of the source's table. */
  GenericRowData tableRow(RowEvent event) {
    return copy(event.row(), width);
  }

  /** Negative for a field that has never had a value. */
  int indexOf(String column) {
    return dataColumns.indexOf(column);
  }

  private static GenericRowData copy(GenericRowData row, int arity) {
    GenericRowData copy = new GenericRowData(arity);
    for (int i = 0; i < Math.min(arity, row.getArity()); i++) {
      copy.setField(i, row.getField(i));
    }
    return copy;
  }
}
