package dev.refinery.runtime.window;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import dev.refinery.rows.SortKey;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Frame;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Evaluator;
import dev.refinery.sql.scalar.Numbers;
import dev.refinery.sql.scalar.RowFailure;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the positions at which a row's frame begins and ends. Both rise with the row's. */
final class FrameBounds {
  private final Frame frame;
  private final @Nullable Measure measure;

  /** The value by which a frame of a range is measured. */
  private record Measure(SortField field, Eval value, SortKey key) {}

  FrameBounds(Frame frame, List<SortField> order, List<Column> input, Evaluator evaluator) {
    this.frame = frame;
    measure =
        frame.measuresValues()
            ? new Measure(
                order.get(0), evaluator.compile(order.get(0).value(), input), SortField.key(order))
            : null;
  }

  /** Whether every frame begins at the partition's first row. */
  boolean isRunning() {
    return frame.start() == null;
  }

  long start(Partition partition, long row) {
    return isRunning() ? 0 : position(partition, row, requireNonNull(frame.start()), false);
  }

  /** Just past its last row. */
  long end(Partition partition, long row) {
    return position(partition, row, requireNonNull(frame.end()), true);
  }

  private long position(Partition partition, long row, BigDecimal distance, boolean past) {
    if (frame.rows()) {
      return Longs.constrainToRange(
          LongMath.saturatedAdd(row + (past ? 1 : 0), distance.longValue()), 0, partition.size());
    }
    Slot slot = partition.at(row);
    Object value =
        measure == null || distance.signum() == 0 ? null : measure.value.of(partition.rowOf(slot));
    byte[] key = slot.peers();
    if (measure != null && value != null) {
      BigDecimal step = measure.field.descending() ? distance.negate() : distance;
      try {
        key =
            measure.key.of(
                value instanceof Double number
                    ? (Object) (number + step.doubleValue())
                    : Numbers.fit(Numbers.exact(value).add(step), measure.field.value().type()));
      } catch (RowFailure beyondAllValues) {
        byte[] nulls = measure.key.of(new Object[] {null});
        if (distance.signum() < 0) {
          return measure.field.nullsFirst() ? partition.rows.positionAfter(nulls) : 0;
        }
        return measure.field.nullsFirst() ? partition.size() : partition.rows.positionOf(nulls);
      }
    }
    return past ? partition.rows.positionAfter(key) : partition.rows.positionOf(key);
  }
}
