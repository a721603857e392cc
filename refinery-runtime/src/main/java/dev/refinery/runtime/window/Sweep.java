package dev.refinery.runtime.window;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.refinery.rows.sorted.Entry;
import dev.refinery.runtime.operator.Outcome;
import dev.refinery.runtime.operator.Results;
import dev.refinery.sql.algebra.Relation;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Works a partition's results out again around its changes: from the first row whose frame reaches
 * a change, until a row is out of its reach and carries the same accumulators as before.
 */
final class Sweep {
  private static final long NO_MORE = Long.MAX_VALUE;

  private final List<FrameScan> frames;
  private final List<Supplier<@Nullable Object>> values;
  private final long limit;
  private final Results results;
  private final boolean neverSettles;
  private final DataOutputSerializer carried = new DataOutputSerializer(Long.SIZE);

  Sweep(
      List<FrameScan> frames,
      List<Supplier<@Nullable Object>> values,
      long limit,
      Results results) {
    this.frames = frames;
    this.values = values;
    this.limit = limit;
    this.results = results;
    neverSettles = frames.stream().anyMatch(FrameScan::neverSettles);
  }

  /** Takes back what was said of a row. */
  void retract(Partition partition, Slot slot) {
    results.retract(() -> partition.rowOf(slot), slot.outcome());
    partition.shown -= slot.outcome().equals(Outcome.NONE) ? 0 : 1;
  }

  void settle(Partition partition) throws IOException {
    PrimitiveIterator.OfLong changes = partition.changes();
    long size = partition.size();
    long change = next(changes);
    for (long row = 0; change != NO_MORE && row < size; ) {
      row = firstReaching(partition, change, row);
      if (!seek(partition, row)) {
        break;
      }
      for (boolean goesOn = true; goesOn && row < size; row++) {
        boolean carriesOther = workOut(partition, row);
        if (isBeyondLimit()) {
          hideFrom(partition, row);
          row = size;
          break;
        }
        for (long reach = reachStart(partition, row); change < reach; ) {
          change = next(changes);
        }
        goesOn = neverSettles || carriesOther || change <= reachEnd(partition, row);
      }
    }
    partition.forgetChanges();
  }

  private static long next(PrimitiveIterator.OfLong changes) {
    return changes.hasNext() ? changes.nextLong() : NO_MORE;
  }

  private long firstReaching(Partition partition, long change, long notBefore) {
    long row = Math.max(notBefore, Math.min(change, partition.size() - 1));
    while (row > notBefore && reachEnd(partition, row - 1) >= change) {
      row--;
    }
    return row;
  }

  private long reachStart(Partition partition, long row) {
    long start = row;
    for (FrameScan frame : frames) {
      start = Math.min(start, frame.reachStart(partition, row));
    }
    return start;
  }

  private long reachEnd(Partition partition, long row) {
    long end = row;
    for (FrameScan frame : frames) {
      end = Math.max(end, frame.reachEnd(partition, row));
    }
    return end;
  }

  /** False where the row before is beyond the limit, and so are all from here on. */
  private boolean seek(Partition partition, long row) throws IOException {
    Slot before = row == 0 ? null : partition.at(row - 1);
    if (before != null && before.outcome().equals(Outcome.NONE)) {
      return false;
    }
    DataInputDeserializer in =
        new DataInputDeserializer(before == null ? Entry.NOTHING : before.carried());
    for (FrameScan frame : frames) {
      frame.seek(partition, row, in);
    }
    return true;
  }

  /** Returns whether the row carries other accumulators than it did. */
  private boolean workOut(Partition partition, long row) throws IOException {
    carried.clear();
    for (FrameScan frame : frames) {
      frame.moveTo(partition, row, carried);
    }
    if (isBeyondLimit()) {
      return true;
    }
    Slot before = partition.at(row);
    Slot after =
        before.with(
            results.replace(
                Suppliers.memoize(() -> partition.rowOf(before)), before.outcome(), values),
            carried.getCopyOfBuffer());
    boolean carriesOther = !Arrays.equals(before.carried(), after.carried());
    if (carriesOther || !after.outcome().equals(before.outcome())) {
      partition.rows.put(after.toEntry());
    }
    partition.shown += before.outcome().equals(Outcome.NONE) ? 1 : 0;
    return carriesOther;
  }

  private boolean isBeyondLimit() {
    return limit != Relation.Window.UNLIMITED && (Long) requireNonNull(values.get(0).get()) > limit;
  }

  /** All rows before the first are shown, so the count tells when no other is left. */
  private void hideFrom(Partition partition, long first) {
    for (long row = first; partition.shown > first; row++) {
      Slot slot = partition.at(row);
      if (!slot.outcome().equals(Outcome.NONE)) {
        retract(partition, slot);
        partition.rows.put(slot.with(Outcome.NONE, Entry.NOTHING).toEntry());
      }
    }
  }
}
