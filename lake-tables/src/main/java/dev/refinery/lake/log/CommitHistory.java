package dev.refinery.lake.log;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** All the commits that a log still lists. Only those that are asked for are read whole. */
public final class CommitHistory {
  /** {@code upstream} is the commit of phase 1 that a consumer's reflects, and otherwise 0. */
  public record Entry(long id, Instant committedAt, long upstream) {}

  private final @Nullable TableSnapshot log;
  private final List<Entry> entries = new ArrayList<>();

  /** Empty for a log that does not exist; this creates nothing. */
  public CommitHistory(Lake lake, TableName name) {
    log = TableSnapshot.find(lake, name).orElse(null);
    if (log != null) {
      log.forEach(
          List.of(CommitRows.ID, CommitLog.COMMITTED_AT, "upstream_commit"),
          row -> entries.add(entry(row)));
      entries.sort(Comparator.comparingLong(Entry::id));
    }
  }

  private static Entry entry(RowData row) {
    return new Entry(
        row.getLong(0), row.getTimestamp(1, 6).toInstant(), row.isNullAt(2) ? 0 : row.getLong(2));
  }

  /** From the oldest on. */
  public List<Entry> entries() {
    return Collections.unmodifiableList(entries);
  }

  /** Empty for an id that is yet to come, or whose row has expired. */
  public Optional<Commit> find(long id) {
    return between(id, id).stream().findFirst();
  }

  /** Those whose ids are from {@code first} to {@code last}, in that order. */
  public List<Commit> between(long first, long last) {
    List<Commit> found = new ArrayList<>();
    if (log != null) {
      RowReader reader = log.reader();
      for (FileScanTask file :
          log.files(
              Expressions.and(
                  Expressions.greaterThanOrEqual(CommitRows.ID, first),
                  Expressions.lessThanOrEqual(CommitRows.ID, last)))) {
        reader.read(
            file,
            row -> {
              if (row.getLong(0) >= first && row.getLong(0) <= last) {
                found.add(CommitRows.fromRow(row));
              }
            });
      }
    }
    found.sort(Comparator.comparingLong(Commit::id));
    return found;
  }
}
