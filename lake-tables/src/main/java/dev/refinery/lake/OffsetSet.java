package dev.refinery.lake;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Some records of one source, by partition and offset, at about a bit each. */
public final class OffsetSet implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int RANGES_NAMED = 5;

  private final TreeMap<Integer, Roaring64NavigableMap> partitions = new TreeMap<>();

  public void add(int partition, long offset) {
    offsets(partition).addLong(offset);
  }

  public boolean contains(int partition, long offset) {
    Roaring64NavigableMap offsets = partitions.get(partition);
    return offsets != null && offsets.contains(offset);
  }

  public void addAll(OffsetSet other) {
    other.partitions.forEach((partition, offsets) -> offsets(partition).or(offsets));
  }

  public OffsetSet plus(OffsetSet other) {
    OffsetSet sum = new OffsetSet();
    sum.addAll(this);
    sum.addAll(other);
    return sum;
  }

  public OffsetSet minus(OffsetSet other) {
    OffsetSet rest = plus(new OffsetSet());
    other.partitions.forEach((partition, offsets) -> rest.offsets(partition).andNot(offsets));
    return rest;
  }

  public OffsetSet alsoIn(OffsetSet other) {
    return minus(minus(other));
  }

  public long size() {
    return partitions.keySet().stream().mapToLong(this::sizeOf).sum();
  }

  public long sizeOf(int partition) {
    Roaring64NavigableMap offsets = partitions.get(partition);
    return offsets == null ? 0 : offsets.getLongCardinality();
  }

  /** Such as {@code partition 0, offsets 3, 5 to 9}; only the first ranges of each partition. */
  @Override
  public String toString() {
    return partitions.keySet().stream()
        .filter(partition -> sizeOf(partition) > 0)
        .map(
            partition ->
                "partition "
                    + partition
                    + (sizeOf(partition) == 1 ? ", offset " : ", offsets ")
                    + ranges(offsets(partition).getLongIterator()))
        .collect(joining("; "));
  }

  private static String ranges(LongIterator offsets) {
    List<String> ranges = new ArrayList<>();
    long first = offsets.next();
    long last = first;
    while (offsets.hasNext()) {
      long next = offsets.next();
      if (next != last + 1) {
        ranges.add(range(first, last));
        if (ranges.size() == RANGES_NAMED) {
          return String.join(", ", ranges) + " and more";
        }
        first = next;
      }
      last = next;
    }
    ranges.add(range(first, last));
    return String.join(", ", ranges);
  }

  private static String range(long first, long last) {
    return first == last ? Long.toString(first) : first + " to " + last;
  }

  private Roaring64NavigableMap offsets(int partition) {
    return partitions.computeIfAbsent(partition, unused -> new Roaring64NavigableMap());
  }
}
