package dev.refinery.lake;

import com.google.common.collect.Iterables;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A cut through the sources' topics. A partition that is absent has not been read yet. */
public record Offsets(List<PartitionOffset> partitions) implements Serializable {
  public static final Offsets NONE = new Offsets(List.of());

  public Offsets of(String source) {
    return new Offsets(partitions.stream().filter(p -> p.source().equals(source)).toList());
  }

  public Optional<PartitionOffset> find(String source, int partition) {
    return partitions.stream()
        .filter(p -> p.partition() == partition && p.source().equals(source))
        .findFirst();
  }

  public long next(String source, int partition) {
    return find(source, partition).map(PartitionOffset::nextOffset).orElse(0L);
  }

  public long records() {
    return partitions.stream().mapToLong(PartitionOffset::records).sum();
  }

  public boolean covers(Offsets other) {
    return other.partitions.stream()
        .allMatch(p -> next(p.source(), p.partition()) >= p.nextOffset());
  }

  /** This cut in just the partitions that {@code others} has. */
  public Offsets in(Offsets others) {
    return new Offsets(
        partitions.stream()
            .filter(p -> others.find(p.source(), p.partition()).isPresent())
            .toList());
  }

  /** This cut, held back to {@code limit}, and without the partitions that {@code limit} lacks. */
  public Offsets min(Offsets limit) {
    return new Offsets(
        partitions.stream()
            .flatMap(
                p ->
                    limit
                        .find(p.source(), p.partition())
                        .map(l -> l.nextOffset() < p.nextOffset() ? l : p)
                        .stream())
            .toList());
  }

  /** The later of the two cuts in each partition. */
  public Offsets max(Offsets other) {
    Map<PartitionOffset, PartitionOffset> merged =
        new TreeMap<>(
            Comparator.comparing(PartitionOffset::source)
                .thenComparingInt(PartitionOffset::partition));
    for (PartitionOffset offset : Iterables.concat(partitions, other.partitions)) {
      merged.merge(offset, offset, (a, b) -> a.nextOffset() > b.nextOffset() ? a : b);
    }
    return new Offsets(List.copyOf(merged.values()));
  }
}
