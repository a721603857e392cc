package dev.refinery.batch.diff;

import com.google.common.primitives.UnsignedBytes;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;

/** What the subtasks of a comparison have found, as Flink gathers it. */
final class RowCounts implements SimpleAccumulator<RowCounts> {
  private static final long serialVersionUID = 1L;

  enum Kind {
    CHANGED,
    ADDED,
    REMOVED
  }

  private final Map<Kind, Long> rows = new EnumMap<>(Kind.class);
  final Map<String, Long> byColumn = new HashMap<>();
  long before;
  long after;
  private final int samplesMax;
  private final Map<Kind, TreeMap<byte[], TableDiff.Sample>> samples = new EnumMap<>(Kind.class);

  RowCounts(int samplesMax) {
    this.samplesMax = samplesMax;
  }

  /** {@code order} says which samples are the first, whatever subtask has them. */
  void count(Kind kind, long copies, byte[] order, Supplier<TableDiff.Sample> sample) {
    if (copies > 0) {
      rows.merge(kind, copies, Long::sum);
      offer(kind, order, sample);
    }
  }

  private void offer(Kind kind, byte[] order, Supplier<TableDiff.Sample> sample) {
    TreeMap<byte[], TableDiff.Sample> first =
        samples.computeIfAbsent(
            kind, unused -> new TreeMap<>(UnsignedBytes.lexicographicalComparator()));
    if (first.size() < samplesMax || first.higherKey(order) != null) {
      first.put(order, sample.get());
    }
    if (first.size() > samplesMax) {
      first.pollLastEntry();
    }
  }

  long rows(Kind kind) {
    return rows.getOrDefault(kind, 0L);
  }

  List<TableDiff.Sample> samples() {
    return samples.values().stream().flatMap(first -> first.values().stream()).toList();
  }

  @Override
  public void add(RowCounts other) {
    before += other.before;
    after += other.after;
    other.rows.forEach((kind, count) -> rows.merge(kind, count, Long::sum));
    other.byColumn.forEach((column, count) -> byColumn.merge(column, count, Long::sum));
    other.samples.forEach(
        (kind, first) -> first.forEach((order, sample) -> offer(kind, order, () -> sample)));
  }

  @Override
  public void merge(Accumulator<RowCounts, RowCounts> other) {
    add(other.getLocalValue());
  }

  @Override
  public RowCounts getLocalValue() {
    return this;
  }

  @Override
  public void resetLocal() {
    throw new UnsupportedOperationException();
  }

  @Override
  public RowCounts clone() {
    RowCounts copy = new RowCounts(samplesMax);
    copy.add(this);
    return copy;
  }
}
