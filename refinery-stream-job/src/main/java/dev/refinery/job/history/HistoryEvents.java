package dev.refinery.job.history;

import dev.refinery.job.history.HistoryEvent.Kind;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvent;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Position;
import dev.refinery.model.PositionColumns;
import dev.refinery.rows.RowShape;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.record.ChangeTimes;
import java.io.Serializable;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Makes and reads the rows that stand for {@link HistoryEvent}s. It is written into checkpoints as
 * part of a serializer, so it must not keep the source's definition, which can have a password.
 */
public final class HistoryEvents implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int TIMESTAMP_PRECISION = 6;
  private static final int KAFKA_TIME = PositionColumns.ALL.indexOf(PositionColumns.TIMESTAMP);

  private final RowType columns;
  private final RowType eventColumns;
  private final boolean ordered;
  private final RowData.FieldGetter[] getters;
  private final RowData.FieldGetter orderBy;
  private final int firstPosition;
  private final int width;

  private final boolean timed;

  /** Null unless the source has change events. */
  private final @Nullable RowEvents changes;

  public HistoryEvents(HistoryPlan plan) {
    columns = plan.columns();
    eventColumns = plan.eventColumns();
    ordered = plan.isOrdered();
    SourcePlan source = plan.source();
    getters = RowValues.getters(source.columns());
    orderBy = source.orderBy();
    firstPosition = source.dataColumns().getFieldCount();
    width = getters.length;
    timed = source.source().format().isDebezium();
    changes = source.hasEvents() ? new RowEvents(source) : null;
  }

  /**
   * From a row that {@code RecordProcessor} has just given, with its {@code RecordProcessor.times}.
   * Empty if it changes no revision.
   */
  public Optional<GenericRowData> fromRefined(RowData row, ChangeTimes times) {
    Long databaseMicros = times.made();
    TimestampData time =
        databaseMicros == null ? timeOf(row) : RowValues.fromMicros(databaseMicros);
    if (changes == null) {
      Kind kind =
          row.getRowKind() == NewestPerKey.TOMBSTONE
              ? Kind.DELETE
              : row.getRowKind() == NewestPerKey.DELETE ? Kind.DELETED_ROW : Kind.ROW;
      return Optional.of(toRow(kind, row, time));
    }
    Kind kind =
        switch (changes.kindOf(row)) {
          case ROW -> Kind.ROW;
          case CREATE -> Kind.CREATED_ROW;
          case DELETE, FINAL_DELETE -> Kind.DELETE;
          case TRUNCATE -> Kind.TRUNCATE;
          case REJECTED, REJECTED_CREATE, SPENT_ROW, SPENT_DELETE -> null;
        };
    if (kind == null) {
      return Optional.empty();
    }
    GenericRowData event = toRow(kind, row, time);
    event.setField(width + 2, row.getArray(width + 1));
    // A revision does not show it, so it costs a note. Microseconds tell transactions apart.
    if (!ordered && databaseMicros != null && databaseMicros % 1000 == 0) {
      event.setField(width + 3, StringData.fromString(times.transaction()));
    }
    return Optional.of(event);
  }

  /** Turns the rows of the history's table, or of its companion, back into events. */
  public Function<RowData, GenericRowData> fromStored(RowType stored) {
    if (stored.getFieldIndex(HistoryPlan.VALID_FROM) < 0) {
      return RowShape.converter(stored, eventColumns);
    }
    return RowShape.converter(stored, columns)
        .andThen(
            row ->
                toRow(
                    Kind.SHOWN_ROW,
                    row,
                    ordered ? timeOf(row) : row.getTimestamp(width, TIMESTAMP_PRECISION)));
  }

  /** From a row that begins with the source's columns. */
  public GenericRowData toRow(Kind kind, RowData row) {
    return toRow(kind, row, timeOf(row));
  }

  GenericRowData toRow(Kind kind, RowData row, TimestampData time) {
    GenericRowData event = sourceColumns(row, 4);
    event.setField(width, StringData.fromString(kind.name().toLowerCase(Locale.ROOT)));
    event.setField(width + 1, time);
    event.setField(width + 2, new GenericArrayData(new Object[0]));
    return event;
  }

  /** The event as it is stored, with the kind that says the least of a row. */
  HistoryEvent asRow(HistoryEvent event) {
    GenericRowData row = toRow(Kind.ROW, event.row(), event.time());
    row.setField(width + 2, event.row().getField(width + 2));
    row.setField(width + 3, event.row().getField(width + 3));
    return read(row);
  }

  /** A new row of the history's table, with no bounds yet. */
  GenericRowData toRevision(RowData row) {
    return sourceColumns(row, 2);
  }

  public Kind kindOf(RowData row) {
    return Kind.valueOf(row.getString(width).toString().toUpperCase(Locale.ROOT));
  }

  /** The event keeps the row, so the row must not be one that is reused. */
  public HistoryEvent read(GenericRowData row) {
    TimestampData time = row.getTimestamp(width + 1, TIMESTAMP_PRECISION);
    return new HistoryEvent(
        kindOf(row),
        orderBy.getFieldOrNull(row),
        time,
        time.equals(row.getField(firstPosition + KAFKA_TIME)),
        row.isNullAt(width + 3) ? null : row.getString(width + 3).toString(),
        RowEvent.of(
            RowEvent.Kind.ROW, row, firstPosition, connectorTime(row), row.getArray(width + 2)));
  }

  /** The connector's time where there is one, or else Kafka's. */
  private TimestampData timeOf(RowData row) {
    TimestampData time = connectorTime(row);
    if (time == null) {
      time = (TimestampData) getters[firstPosition + KAFKA_TIME].getFieldOrNull(row);
    }
    return time != null
        ? time
        : TimestampData.fromEpochMillis(Position.of(row, firstPosition).maxTimestamp());
  }

  private @Nullable TimestampData connectorTime(RowData row) {
    return timed ? (TimestampData) getters[width - 1].getFieldOrNull(row) : null;
  }

  private GenericRowData sourceColumns(RowData row, int spare) {
    GenericRowData copy = new GenericRowData(width + spare);
    for (int i = 0; i < width; i++) {
      copy.setField(i, getters[i].getFieldOrNull(row));
    }
    return copy;
  }
}
