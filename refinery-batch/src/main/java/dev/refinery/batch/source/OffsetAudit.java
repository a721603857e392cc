package dev.refinery.batch.source;

import dev.refinery.job.keyed.Tombstones;
import dev.refinery.lake.OffsetSet;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Reads which of a source's records its tables have. Those that have expired are left out. */
public final class OffsetAudit {
  private static final List<String> POSITION =
      List.of(PositionColumns.PARTITION, PositionColumns.OFFSET);

  private final String source;
  private final ExpiredRecords expired;
  private final OffsetSet archived = new OffsetSet();
  private final List<String> problems = new ArrayList<>();

  /** Checks that the raw table has each record that was read, once. */
  public OffsetAudit(TableSnapshot raw, Offsets read) {
    source = raw.name().name();
    expired = ExpiredRecords.of(raw.table());
    Map<Integer, Long> ends = new HashMap<>();
    read.partitions().forEach(at -> ends.put(at.partition(), at.nextOffset()));
    OffsetSet twice = new OffsetSet();
    OffsetSet unread = new OffsetSet();
    forEach(
        raw,
        POSITION,
        row -> {
          int partition = row.getInt(0);
          long offset = row.getLong(1);
          if (offset >= ends.getOrDefault(partition, 0L)) {
            unread.add(partition, offset);
          } else {
            (archived.contains(partition, offset) ? twice : archived).add(partition, offset);
          }
        });
    if (twice.size() > 0) {
      problems.add("in raw twice: " + twice);
    }
    if (unread.size() > 0) {
      problems.add("in raw but never read: " + unread);
    }
    for (PartitionOffset at : read.partitions()) {
      long records = archived.sizeOf(at.partition()) + expired.of(at.partition()).records();
      if (records != at.records()) {
        problems.add(
            "raw has %d records of partition %d, where %d were read before offset %d"
                .formatted(records, at.partition(), at.records(), at.nextOffset()));
      }
    }
  }

  public OffsetSet archived() {
    return archived;
  }

  public ExpiredRecords expired() {
    return expired;
  }

  public List<String> problems() {
    return problems;
  }

  /** The records whose rows the source's table has. */
  public OffsetSet rowsIn(TableSnapshot table) {
    return select(table, List.of(), row -> true);
  }

  /** The deletes that the source's tombstones still go by. */
  public OffsetSet deletesIn(TableSnapshot tombstones) {
    RowType columns = tombstones.columns();
    List<String> others =
        columns.getFieldNames().stream().filter(name -> !POSITION.contains(name)).toList();
    RowType projected = tombstones.reader(withPosition(others)).columns();
    return select(tombstones, others, Tombstones.deletes(projected));
  }

  /** A record with warnings is not among them. */
  public OffsetSet rejectedIn(TableSnapshot rejects) {
    return select(
        rejects,
        List.of("source", "action"),
        row ->
            row.getString(2).toString().equals(source)
                && row.getString(3).toString().equals("reject"));
  }

  private OffsetSet select(TableSnapshot table, List<String> others, Predicate<RowData> which) {
    OffsetSet chosen = new OffsetSet();
    forEach(
        table,
        withPosition(others),
        row -> {
          if (which.test(row)) {
            chosen.add(row.getInt(0), row.getLong(1));
          }
        });
    return chosen;
  }

  private static List<String> withPosition(List<String> others) {
    return Stream.concat(POSITION.stream(), others.stream()).toList();
  }

  private void forEach(TableSnapshot table, List<String> columns, Consumer<RowData> rows) {
    table.forEach(
        columns,
        row -> {
          if (!row.isNullAt(0) && !row.isNullAt(1) && !expired.has(row.getInt(0), row.getLong(1))) {
            rows.accept(row);
          }
        });
  }
}
