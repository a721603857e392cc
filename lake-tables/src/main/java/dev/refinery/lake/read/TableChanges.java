package dev.refinery.lake.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.files.StoredFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/** Finds the cheapest files to read for the rows in which two snapshots of a table differ. */
public final class TableChanges {
  /** Further behind than this, one difference of the two snapshots is cheaper. */
  private static final int SNAPSHOTS_MAX = 64;

  private TableChanges() {}

  /**
   * The way from one snapshot to another.
   *
   * @param files steps to apply in order. In each, every row that goes was there before it
   * @param snapshots those whose files the steps may name
   */
  public record Steps(List<List<FileChange>> files, List<Long> snapshots) {}

  /** Passes over compactions, whose rows would all go and come back. */
  public static Steps between(TableSnapshot earlier, TableSnapshot later) {
    List<TableSnapshot> line = line(earlier, later);
    List<List<FileChange>> steps = new ArrayList<>();
    // The snapshots after this one have left no record of their changes, so far.
    TableSnapshot reached = earlier;
    for (int i = 1; i < line.size(); i++) {
      Optional<List<FileChange>> recorded = recorded(line.get(i));
      if (recorded.isPresent()) {
        steps.add(line.get(i - 1).changesSince(reached));
        steps.add(recorded.get());
        reached = line.get(i);
      }
    }
    steps.add(later.changesSince(reached));
    return new Steps(
        steps.stream().filter(step -> !step.isEmpty()).toList(),
        (line.isEmpty() ? List.of(earlier, later) : line).stream().map(TableChanges::id).toList());
  }

  /**
   * One step, with no row that came and went in between: a later commit may have corrected the very
   * row that a destination refused. Its deletes go before its inserts.
   */
  public static List<FileChange> net(TableSnapshot earlier, TableSnapshot later) {
    List<TableSnapshot> line = line(earlier, later);
    int[] changing =
        IntStream.range(1, line.size()).filter(i -> !onlyCompacts(line.get(i))).toArray();
    if (line.isEmpty()) {
      return later.changesSince(earlier);
    } else if (changing.length == 0) {
      return List.of();
    }
    TableSnapshot before = line.get(changing[0] - 1);
    TableSnapshot after = line.get(changing[changing.length - 1]);
    return changing.length == 1
        ? recorded(after).orElseGet(() -> after.changesSince(before))
        : after.changesSince(before);
  }

  /**
   * Both snapshots and all between them, oldest first; none if they are too many, or one is gone.
   */
  private static List<TableSnapshot> line(TableSnapshot earlier, TableSnapshot later) {
    Deque<TableSnapshot> line = new ArrayDeque<>(List.of(later));
    while (id(line.getFirst()) != id(earlier)) {
      Optional<TableSnapshot> parent =
          Optional.ofNullable(requireNonNull(line.getFirst().snapshot()).parentId())
              .flatMap(later::earlier);
      if (parent.isEmpty() || line.size() > SNAPSHOTS_MAX) {
        return List.of();
      }
      line.addFirst(parent.get());
    }
    return List.copyOf(line);
  }

  private static long id(TableSnapshot at) {
    return requireNonNull(at.snapshot()).snapshotId();
  }

  private static boolean onlyCompacts(TableSnapshot at) {
    return DataOperations.REPLACE.equals(requireNonNull(at.snapshot()).operation());
  }

  private static Optional<List<FileChange>> recorded(TableSnapshot at) {
    if (onlyCompacts(at)) {
      return Optional.of(List.of());
    }
    Table table = at.table();
    Snapshot snapshot = requireNonNull(at.snapshot());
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
        Multimaps.index(changes.addedDeleteFiles(), ContentFileUtil::referencedDataFileLocation);
    return Streams.stream(changes.addedDataFiles())
        .map(file -> new StoredFile(file, deletes.get(file.location())).task(table))
        .map(task -> new FileChange(null, task));
  }
}
