package dev.refinery.job;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.model.PositionColumns;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.FileScanTask;

/** Checks that a raw table has each record that was read, once. */
public final class OffsetAudit {
  private OffsetAudit() {}

  /**
   * A line for each partition in which the raw table does not have each offset read exactly once.
   */
  public static List<String> unaccounted(TableVersion rawTable, Offsets read) {
    ExpiredRecords expired = ExpiredRecords.of(rawTable.table());
    Map<Integer, Seen> seen = new TreeMap<>();
    Set<String> problems = new LinkedHashSet<>();
    RowReader reader = rawTable.reader(List.of(PositionColumns.PARTITION, PositionColumns.OFFSET));
    for (FileScanTask file : rawTable.files()) {
      reader.read(
          file,
          row -> {
            if (row.getLong(1) >= expired.of(row.getInt(0)).endOffset()
                && !seen.computeIfAbsent(row.getInt(0), partition -> new Seen()).add(row.getLong(1))
                && problems.isEmpty()) {
              problems.add(
                  "%s has partition %d, offset %d twice"
                      .formatted(rawTable.name(), row.getInt(0), row.getLong(1)));
            }
          });
    }
    for (PartitionOffset offset : read.partitions()) {
      ExpiredRecords.Prefix gone = expired.of(offset.partition());
      Seen offsets = Objects.requireNonNullElseGet(seen.remove(offset.partition()), Seen::new);
      if (offsets.count + gone.records() != offset.records()
          || offsets.highest >= offset.nextOffset()) {
        problems.add(
            "%s has %d records of partition %d, where %d were read before offset %d"
                .formatted(
                    rawTable.name(),
                    offsets.count + gone.records(),
                    offset.partition(),
                    offset.records(),
                    offset.nextOffset()));
      }
    }
    seen.keySet()
        .forEach(
            p -> problems.add(rawTable.name() + " has partition " + p + ", which was never read"));
    return List.copyOf(problems);
  }

  /** A set of offsets, at a bit each, in pages so that it need not start at zero. */
  private static final class Seen {
    private static final int PAGE = 1 << 16;

    private final Map<Long, BitSet> pages = new HashMap<>();
    private long count;
    private long highest = -1;

    boolean add(long offset) {
      BitSet page = pages.computeIfAbsent(offset / PAGE, number -> new BitSet());
      boolean isNew = !page.get((int) (offset % PAGE));
      page.set((int) (offset % PAGE));
      count++;
      highest = Math.max(highest, offset);
      return isNew;
    }
  }
}
