package dev.refinery.lake;

import com.google.common.collect.Streams;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.lake.write.TableFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The audit table that lists one job's commits. Not for use by several threads. */
public final class CommitLog {
  private final TableName name;
  private final Table table;
  private @Nullable Long readAtSnapshot;
  private Optional<Commit> last = Optional.empty();

  private CommitLog(TableName name, Table table) {
    this.name = name;
    this.table = table;
  }

  public static CommitLog ensure(Lake lake, TableName name) {
    return new CommitLog(name, lake.ensure(name, Layout.unpartitioned(CommitRows.COLUMNS)));
  }

  /** The newest commit of a log that may not exist; this creates nothing. */
  public static Optional<Commit> last(Lake lake, TableName name) {
    return lake.find(name).flatMap(table -> new CommitLog(name, table).last());
  }

  /** The newest commit. Cheap enough to poll: it reads a file only when the log has moved. */
  public Optional<Commit> last() {
    table.refresh();
    Snapshot head = table.currentSnapshot();
    if (head != null && !Long.valueOf(head.snapshotId()).equals(readAtSnapshot)) {
      last = readNewest(head);
      readAtSnapshot = head.snapshotId();
    }
    return last;
  }

  /** Every commit, oldest first. */
  public List<Commit> all() {
    table.refresh();
    List<Commit> commits = new ArrayList<>();
    TableVersion.head(name, table).forEach(row -> commits.add(CommitRows.fromRow(row)));
    commits.sort(Comparator.comparingLong(Commit::id));
    return commits;
  }

  /** Adds the commit after the one that {@link #last} returned, unless another job has since. */
  public void append(Commit commit) {
    TableFiles files = new TableFiles(name, table, CommitRows.COLUMNS);
    files.append(CommitRows.toRow(commit));
    AppendFiles append = table.newAppend();
    files.finish().dataFiles().forEach(append::appendFile);
    new Stamp(commit.id(), commit.epoch(), commit.checkpoint(), commit.id(), commit.offsets())
        .setOn(append);
    append.validateWith(
        history ->
            Streams.stream(history)
                .flatMap(snapshot -> Stamp.of(snapshot).stream())
                .limit(1)
                .allMatch(stamp -> stamp.commit() < commit.id()));
    append.commit();
  }

  private Optional<Commit> readNewest(Snapshot head) {
    int idField = table.schema().findField(CommitRows.ID).fieldId();
    TableScan scan =
        table.newScan().useSnapshot(head.snapshotId()).includeColumnStats(List.of(CommitRows.ID));
    Optional<FileScanTask> newest =
        TableVersion.tasks(scan).stream()
            .max(
                Comparator.comparingLong(
                    task ->
                        Conversions.fromByteBuffer(
                            Types.LongType.get(), task.file().upperBounds().get(idField))));
    List<Commit> commits = new ArrayList<>();
    RowReader reader = new RowReader(table, table.schema());
    newest.ifPresent(task -> reader.read(task, row -> commits.add(CommitRows.fromRow(row))));
    return commits.stream().max(Comparator.comparingLong(Commit::id));
  }
}
