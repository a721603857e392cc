package dev.refinery.chaos;

import dev.refinery.testing.Cut;
import dev.refinery.testing.Warehouse;
import java.time.Instant;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** How far a commit log has got, from its metadata alone, which is cheap enough to poll. */
record LogHead(Table log) {
  /** How many records the newest commit covers. */
  long records() {
    log.refresh();
    Snapshot head = log.currentSnapshot();
    return head == null ? 0 : records(Warehouse.offsets(head).orElseThrow());
  }

  static long records(Cut cut) {
    return cut.nextOffsets().values().stream()
        .flatMap(partitions -> partitions.values().stream())
        .mapToLong(Long::longValue)
        .sum();
  }

  /** When the last finished round of the job's maintenance began. */
  Instant sweptAt() {
    log.refresh();
    return Instant.parse(
        log.properties().getOrDefault("refinery.swept-at", Instant.EPOCH.toString()));
  }
}
