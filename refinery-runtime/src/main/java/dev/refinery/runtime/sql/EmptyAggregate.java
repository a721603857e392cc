package dev.refinery.runtime.sql;

import static java.util.Objects.requireNonNull;

import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * Follows an aggregate without GROUP BY. Over no rows, batch gives one row of zero counts and
 * nulls, where Flink's stream gives none; this stands that row in whenever the real one is absent.
 */
final class EmptyAggregate extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final RowType columns;
  private transient boolean started;

  EmptyAggregate(RowType columns) {
    this.columns = columns;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    started = context.isRestored();
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    start();
    RowKind kind = element.getValue().getRowKind();
    if (kind == RowKind.INSERT) {
      emitEmpty(RowKind.DELETE);
    }
    output.collect(element);
    if (kind == RowKind.DELETE) {
      emitEmpty(RowKind.INSERT);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    start();
  }

  private void start() {
    if (!started) {
      started = true;
      emitEmpty(RowKind.INSERT);
    }
  }

  private void emitEmpty(RowKind kind) {
    GenericRowData row = new GenericRowData(kind, columns.getFieldCount());
    for (int i = 0; i < row.getArity(); i++) {
      LogicalType type = columns.getTypeAt(i);
      row.setField(i, type.isNullable() ? null : zero(type));
    }
    output.collect(new StreamRecord<>(row));
  }

  private static Object zero(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> Byte.valueOf((byte) 0);
      case SMALLINT -> Short.valueOf((short) 0);
      case INTEGER -> Integer.valueOf(0);
      case BIGINT -> Long.valueOf(0);
      case DECIMAL ->
          requireNonNull(
              DecimalData.zero(
                  ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale()));
      default -> throw new IllegalStateException("No allowed aggregate gives " + type);
    };
  }
}
