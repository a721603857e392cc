package dev.refinery.bench.lake;

import dev.refinery.bench.kafka.Position;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;

/** When each commit was first seen, and how far it reached. */
final class Sightings {
  private record Sighting(long nanos, List<Position> nextOffsets) {
    boolean covers(Position event) {
      for (Position next : nextOffsets) {
        if (next.partition() == event.partition() && next.topic().equals(event.topic())) {
          return event.offset() < next.offset();
        }
      }
      return false;
    }
  }

  private final List<Sighting> sightings = new CopyOnWriteArrayList<>();

  /** Takes commits in the order in which they were seen. */
  void add(long nanos, List<Position> nextOffsets) {
    sightings.add(new Sighting(nanos, nextOffsets));
  }

  OptionalLong firstCovering(Position event) {
    return sightings.stream()
        .filter(seen -> seen.covers(event))
        .mapToLong(Sighting::nanos)
        .findFirst();
  }
}
