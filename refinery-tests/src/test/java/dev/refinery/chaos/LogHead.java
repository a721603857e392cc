package dev.refinery.chaos;

import com.google.common.collect.Iterables;
import dev.refinery.testing.Cut;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/** How far a commit log has got. It reads only the newest row, which is cheap enough to poll. */
final class LogHead {
  private final Table log;
  private long commit;
  private long records;

  LogHead(Table log) {
    this.log = log;
  }

  /** How many records the newest commit covers. */
  long records() {
    log.refresh();
    Snapshot head = log.currentSnapshot();
    if (head == null) {
      return 0;
    }
    long id = Long.parseLong(head.summary().get("refinery.commit"));
    if (id != commit) {
      records = read(head, id);
      commit = id;
    }
    return records;
  }

  private long read(Snapshot head, long id) {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(log)
            .useSnapshot(head.snapshotId())
            .select("commit_id", "offsets")
            .where(Expressions.equal("commit_id", id))
            .build()) {
      return ((List<?>) Iterables.getOnlyElement(rows).getField("offsets"))
          .stream().mapToLong(at -> (Long) ((Record) at).getField("next_offset")).sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
