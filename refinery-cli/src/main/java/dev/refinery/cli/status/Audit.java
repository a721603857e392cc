package dev.refinery.cli.status;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** What one job's tables of rejects and orphans hold, as far as a bounded read can tell. */
final class Audit {
  /** No further file of an audit table is opened after this many rows. */
  private static final long ROWS_MAX = 500_000;

  private static final List<String> REJECT = List.of("source", "rule", "action", "message");
  private static final List<String> POSITION =
      List.of(
          PositionColumns.PARTITION,
          PositionColumns.OFFSET,
          PositionColumns.TIMESTAMP,
          PositionColumns.FILE,
          PositionColumns.ROW);

  private record Finding(String table, String rule, String action) {}

  private record Position(int partition, long offset, long time, @Nullable String fileAndRow) {
    String describe() {
      return fileAndRow != null ? fileAndRow : "partition " + partition + ", offset " + offset;
    }
  }

  private record Sample(String message, @Nullable Position position) {}

  private static final class Missing {
    long keys;
    long rows;
    long mostRows;
    String commonestKey = "";
  }

  private final Lake lake;
  private final Optional<Commit> commit;
  private final Quoter quoter;
  private final Multiset<Finding> counts = HashMultiset.create();
  private final Map<Finding, Sample> samples = new HashMap<>();
  private final Map<String, Map<String, Missing>> missingByChild = new HashMap<>();
  private boolean exact = true;

  Audit(Lake lake, Optional<Commit> commit, Quoter quoter) {
    this.lake = lake;
    this.commit = commit;
    this.quoter = quoter;
  }

  /** Reads a consumer's rejects, which have no positions. */
  void readRejects(TableName name) {
    read(name, REJECT, row -> note(row, null));
  }

  /** Reads those of phase 1, and tells {@code commits} of each rejected record. */
  void readRejects(TableName name, RecentCommits commits) {
    read(
        name,
        Stream.concat(REJECT.stream(), POSITION.stream()).toList(),
        row -> {
          Position position = row.isNullAt(5) ? null : position(row);
          Finding finding = note(row, position);
          if (position != null && finding.action().equals("reject")) {
            commits.noteReject(finding.table(), position.partition(), position.offset());
          }
        });
  }

  private static Position position(RowData row) {
    return new Position(
        row.getInt(4),
        row.getLong(5),
        row.isNullAt(6) ? 0 : row.getTimestamp(6, 6).getMillisecond(),
        row.isNullAt(7) || row.isNullAt(8) ? null : row.getString(7) + ", row " + row.getLong(8));
  }

  private Finding note(RowData row, @Nullable Position position) {
    Finding finding =
        new Finding(
            row.getString(0).toString(), row.getString(1).toString(), row.getString(2).toString());
    counts.add(finding);
    Sample sample = samples.get(finding);
    if (sample == null || isLater(position, sample.position())) {
      samples.put(finding, new Sample(row.getString(3).toString(), position));
    }
    return finding;
  }

  private static boolean isLater(@Nullable Position one, @Nullable Position other) {
    return one != null
        && other != null
        && (one.partition() == other.partition()
            ? one.offset() > other.offset()
            : one.time() > other.time());
  }

  void readOrphans(TableName name) {
    read(
        name,
        List.of("child", "parent", "missing_key", "row_count"),
        row -> {
          Missing missing =
              missingByChild
                  .computeIfAbsent(row.getString(0).toString(), unused -> new TreeMap<>())
                  .computeIfAbsent(row.getString(1).toString(), unused -> new Missing());
          long rows = row.getLong(3);
          missing.keys++;
          missing.rows += rows;
          if (rows > missing.mostRows) {
            missing.mostRows = rows;
            missing.commonestKey = row.getString(2).toString();
          }
        });
  }

  /** The newest files come first. */
  private void read(TableName name, List<String> columns, Consumer<RowData> rows) {
    if (commit.isEmpty() || commit.get().rows(name) == 0 || lake.find(name).isEmpty()) {
      return;
    }
    TableSnapshot table = TableSnapshot.asOf(lake, name, commit);
    RowReader reader = table.reader(columns);
    List<FileScanTask> files = new ArrayList<>(table.files());
    files.sort(Comparator.comparingLong(task -> -task.file().dataSequenceNumber()));
    long read = 0;
    for (FileScanTask file : files) {
      if (read >= ROWS_MAX) {
        exact = false;
        return;
      }
      reader.read(file, rows);
      read += file.file().recordCount();
    }
  }

  /** If not, the counts are lower bounds. */
  boolean isExact() {
    return exact;
  }

  /** The commonest first. Only a source has a {@code raw} table, which gives the payloads. */
  List<Status.Reject> rejects(String table, Optional<TableSnapshot> raw) {
    return samples.entrySet().stream()
        .filter(entry -> entry.getKey().table().equals(table))
        .map(
            entry -> {
              Optional<Position> position = Optional.ofNullable(entry.getValue().position());
              return new Status.Reject(
                  entry.getKey().rule(),
                  entry.getKey().action(),
                  counts.count(entry.getKey()),
                  quoter.start(entry.getValue().message()),
                  position.map(Position::describe).map(quoter::start).orElse(null),
                  position
                      .flatMap(at -> raw.flatMap(records -> payload(records, at)))
                      .orElse(null));
            })
        .sorted(
            Comparator.comparingLong(Status.Reject::count)
                .reversed()
                .thenComparing(Status.Reject::rule))
        .toList();
  }

  /** The record's value, or else its key. Empty once it has expired. */
  private Optional<String> payload(TableSnapshot raw, Position at) {
    RowReader reader =
        raw.reader(List.of("key", "value", PositionColumns.PARTITION, PositionColumns.OFFSET));
    List<String> found = new ArrayList<>(1);
    for (FileScanTask file :
        raw.files(
            Expressions.and(
                Expressions.equal(PositionColumns.PARTITION, at.partition()),
                Expressions.equal(PositionColumns.OFFSET, at.offset())))) {
      reader.read(
          file,
          row -> {
            int part = row.isNullAt(1) ? 0 : 1;
            if (row.getLong(3) == at.offset()
                && row.getInt(2) == at.partition()
                && !row.isNullAt(part)) {
              found.add(quoter.payload(row.getBinary(part)));
            }
          });
    }
    return found.stream().findFirst();
  }

  List<Status.Orphans> orphans(String child, List<Reference> references) {
    List<Status.Orphans> orphans = new ArrayList<>();
    missingByChild
        .getOrDefault(child, Map.of())
        .forEach(
            (parent, missing) ->
                orphans.add(
                    new Status.Orphans(
                        parent,
                        missing.keys,
                        missing.rows,
                        references.stream().anyMatch(to -> to.hold() && to.parent().equals(parent)),
                        quoter.start(missing.commonestKey))));
    return orphans;
  }
}
