package dev.refinery.lake.maintain;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;

/**
 * Chooses the files to write again. Small files merge only with others of their size, so a row is
 * rewritten a few times in its life rather than at every merge.
 */
public final class CompactionPolicy {
  /** This many files of one size and partition become one, of the next size. */
  static final int FILES_PER_MERGE = 8;

  private static final long SMALLEST_SIZE_ROWS = 128;
  private static final long SMALL_BYTES = 32L << 20;
  private static final double DELETED_SHARE_MAX = 0.3;

  /**
   * Compaction holds up a commit, so it may take this many rows, or as many as the commit changed.
   */
  private static final long BUDGET_ROWS = 200_000;

  private CompactionPolicy() {}

  public static List<StoredFile> choose(
      Collection<StoredFile> files, PartitionSpec spec, long changedRows) {
    List<List<StoredFile>> groups = new ArrayList<>();
    Map<String, List<StoredFile>> small = new LinkedHashMap<>();
    for (StoredFile file : files) {
      if (file.deletedRows() >= DELETED_SHARE_MAX * file.data().recordCount()) {
        groups.add(List.of(file));
      } else if (file.data().fileSizeInBytes() < SMALL_BYTES
          && file.data().specId() == spec.specId()) {
        String alike = size(file) + " " + spec.partitionToPath(file.data().partition());
        small.computeIfAbsent(alike, unused -> new ArrayList<>()).add(file);
      }
    }
    small.values().stream().filter(alike -> alike.size() >= FILES_PER_MERGE).forEach(groups::add);
    groups.sort(Comparator.comparingLong(CompactionPolicy::liveRows));
    List<StoredFile> chosen = new ArrayList<>();
    long budget = Math.max(BUDGET_ROWS, changedRows);
    for (List<StoredFile> group : groups) {
      if (budget <= 0) {
        break;
      }
      chosen.addAll(group);
      budget -= liveRows(group);
    }
    return chosen;
  }

  private static int size(StoredFile file) {
    int size = 0;
    for (long rows = file.liveRows(); rows >= SMALLEST_SIZE_ROWS; rows /= FILES_PER_MERGE) {
      size++;
    }
    return size;
  }

  private static long liveRows(List<StoredFile> group) {
    return group.stream().mapToLong(StoredFile::liveRows).sum();
  }
}
