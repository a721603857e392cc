package dev.refinery.lake.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.maintain.StoredFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Finds the cheapest files to read for the rows in which two versions of a table differ. */
public final class TableChanges {
  /** Further behind than this, one difference of the two versions is cheaper. */
  private static final int SNAPSHOTS_MAX = 64;

  private TableChanges() {}

  /**
   * Steps to apply in order, passing over compactions, whose rows would all go and come back. In
   * each step, every row that goes was there before it.
   */
  public static List<List<FileChange>> between(TableVersion earlier, TableVersion later) {
    long start = requireNonNull(earlier.snapshot()).snapshotId();
    Deque<List<FileChange>> steps = new ArrayDeque<>();

    // The snapshots from `at` to here have left no record of their changes.
    TableVersion unrecordedEnd = later;
    TableVersion at = later;
    for (int passed = 0; requireNonNull(at.snapshot()).snapshotId() != start; passed++) {
      Snapshot snapshot = requireNonNull(at.snapshot());
      Optional<TableVersion> parent =
          Optional.ofNullable(snapshot.parentId())
              .flatMap(id -> TableVersion.at(later.name(), later.table(), id))
              .filter(version -> version.schema().sameSchema(later.schema()));
      if (parent.isEmpty() || passed == SNAPSHOTS_MAX) {
        return List.of(later.changesSince(earlier));
      }
      Optional<List<FileChange>> recorded = recorded(later.table(), snapshot);
      if (recorded.isPresent()) {

        steps.addFirst(unrecordedEnd.changesSince(at));
        steps.addFirst(recorded.get());
        unrecordedEnd = parent.get();
      }
      at = parent.get();
    }
    steps.addFirst(unrecordedEnd.changesSince(earlier));
    return steps.stream().filter(step -> !step.isEmpty()).toList();
  }

  /** The snapshots whose files those steps may name, besides the earlier one. */
  static List<Long> snapshotsRead(TableVersion later, @Nullable Long earlier) {
    long end = requireNonNull(later.snapshot()).snapshotId();
    return Streams.stream(
            org.apache.iceberg.util.SnapshotUtil.ancestorsOf(end, later.table()::snapshot))
        .map(Snapshot::snapshotId)
        .takeWhile(id -> !id.equals(earlier))
        .limit(earlier == null ? 1 : SNAPSHOTS_MAX)
        .toList();
  }

  private static Optional<List<FileChange>> recorded(Table table, Snapshot snapshot) {
    if (DataOperations.REPLACE.equals(snapshot.operation())) {
      return Optional.of(List.of());
    }
    // Another engine's clean-up takes them for orphans.
    return Retracted.of(table, snapshot)
        .filter(
            files -> files.stream().allMatch(f -> table.io().newInputFile(f.location()).exists()))
        .map(files -> Stream.concat(gone(table, files), added(table, snapshot)).toList());
  }

  private static Stream<FileChange> gone(Table table, List<DataFile> retracted) {
    return retracted.stream()
        .map(file -> new StoredFile(file, List.of()).task(table, PartitionSpec.unpartitioned()))
        .map(task -> new FileChange(task, null));
  }

  private static Stream<FileChange> added(Table table, Snapshot snapshot) {
    SnapshotChanges changes =
        SnapshotChanges.builderFor(table).snapshot(snapshot).executeWith(Lake.SAME_THREAD).build();
    ListMultimap<String, DeleteFile> deletes =
        Multimaps.index(
            changes.addedDeleteFiles(),
            org.apache.iceberg.util.ContentFileUtil::referencedDataFileLocation);
    return Streams.stream(changes.addedDataFiles())
        .map(file -> new StoredFile(file, deletes.get(file.location())).task(table))
        .map(task -> new FileChange(null, task));
  }
}
