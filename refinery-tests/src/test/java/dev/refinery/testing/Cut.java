package dev.refinery.testing;

import java.util.Map;
import java.util.TreeMap;

/** The next offset of each partition, by source. One that has not been read is absent. */
public record Cut(Map<String, Map<Integer, Long>> nextOffsets) {

  public long next(String source, int partition) {
    return nextOffsets.getOrDefault(source, Map.of()).getOrDefault(partition, 0L);
  }

  /** Collects offsets, so that cuts which cover the same records are equal. */
  public static final class Builder {
    private final Map<String, Map<Integer, Long>> offsets = new TreeMap<>();

    public void add(String source, int partition, long nextOffset) {
      if (nextOffset > 0) {
        offsets
            .computeIfAbsent(source, unused -> new TreeMap<>())
            .merge(partition, nextOffset, Math::max);
      }
    }

    public Cut build() {
      return new Cut(offsets);
    }
  }
}
