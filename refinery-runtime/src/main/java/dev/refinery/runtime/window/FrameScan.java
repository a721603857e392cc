package dev.refinery.runtime.window;

import dev.refinery.sql.aggregate.Accumulator;
import dev.refinery.sql.aggregate.Aggregator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The accumulators of the calls that share a frame, as it moves from row to row. */
final class FrameScan {
  private final FrameBounds bounds;
  private final List<Aggregator> aggregators = new ArrayList<>();
  private final List<Accumulator> accumulators = new ArrayList<>();

  /** The accumulators have the rows from {@code start} up to, but without, {@code end}. */
  private long start;

  private long end;

  FrameScan(FrameBounds bounds) {
    this.bounds = bounds;
  }

  /** Adds a call, and returns its result for the row that the frame is at. */
  Supplier<@Nullable Object> add(Aggregator aggregator) {
    int index = aggregators.size();
    aggregators.add(aggregator);
    return () -> accumulators.get(index).result();
  }

  /** Whether each row keeps its accumulators, from which later rows go on. */
  boolean carries() {
    return bounds.isRunning() && aggregators.stream().allMatch(Aggregator::isCompact);
  }

  /** Whether a change can bear on all later rows, with no telling where that stops. */
  boolean neverSettles() {
    return bounds.isRunning() && !carries();
  }

  /**
   * The first position at which a change bears on a row directly, and not through what is carried.
   */
  long reachStart(Partition partition, long row) {
    return Math.min(
        row, bounds.isRunning() ? bounds.end(partition, row) : bounds.start(partition, row));
  }

  /** The last such position. */
  long reachEnd(Partition partition, long row) {
    return Math.max(row + 1, bounds.end(partition, row));
  }

  /** Makes it ready for a row. {@code carried} is what the row before has kept, if there is one. */
  void seek(Partition partition, long row, DataInputDeserializer carried) throws IOException {
    resetAt(0);
    if (row > 0 && carries()) {
      for (Accumulator accumulator : accumulators) {
        accumulator.read(carried);
      }
      end = bounds.end(partition, row - 1);
    }
  }

  private void resetAt(long position) {
    accumulators.clear();
    aggregators.forEach(aggregator -> accumulators.add(aggregator.create(null)));
    start = position;
    end = position;
  }

  /** Moves on to a row's frame, and writes what that row is to keep. */
  void moveTo(Partition partition, long row, DataOutputSerializer carried) throws IOException {
    long from = bounds.start(partition, row);
    if (from > start && from >= end) {
      resetAt(from);
    }
    for (; start < from; start++) {
      accumulate(partition, start, -1);
    }
    for (long to = bounds.end(partition, row); end < to; end++) {
      accumulate(partition, end, 1);
    }
    for (int i = 0; i < accumulators.size() && carries(); i++) {
      accumulators.get(i).write(carried);
    }
  }

  private void accumulate(Partition partition, long position, int sign) {
    RowData row = partition.rowOf(partition.at(position));
    accumulators.forEach(accumulator -> accumulator.add(row, sign));
  }
}
