package dev.refinery.lake.files;

import com.google.common.collect.Multimaps;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;

/**
 * Chooses the files to write again: the most worn, while a partition has too many deleted rows, and
 * small neighbours. A file merges only into one of three times its size, so a row is rewritten a
 * few times in its life.
 */
public enum CompactionPolicy {
  /**
   * Leaves room below {@link #STEADY}, so that the next few changes do not rewrite a large file.
   */
  TIDY(0.15, 8),

  /** Keeps a scan's cost within half above that of a compacted copy. */
  STEADY(0.2, 8),

  /** Only keeps a table within bounds. */
  LENIENT(0.5, 64);

  private static final long SMALL_BYTES = 32L << 20;

  /** A file with no more live rows than this is worn, however sound the others are. */
  private static final double LIVE_SHARE_MIN = 0.5;

  /** Up to here, a file's cost to a reader does not depend on its rows. */
  private static final long SMALLEST_SIZE_ROWS = 500;

  /**
   * Opening a file of this many rows is a small part of reading it, so twice as many may gather.
   */
  private static final long AMPLE_ROWS = 64_000;

  /** A data file. */
  public interface Candidate {
    DataFile data();

    long liveRows();
  }

  private final double deletedShareMax;
  private final int filesPerMerge;

  CompactionPolicy(double deletedShareMax, int filesPerMerge) {
    this.deletedShareMax = deletedShareMax;
    this.filesPerMerge = filesPerMerge;
  }

  public int filesPerMerge() {
    return filesPerMerge;
  }

  /**
   * Groups of files that are neighbours in their partition, cheapest first.
   *
   * @param files oldest first
   * @param budget stops the choosing once it has this many live rows
   */
  public <F extends Candidate> List<List<F>> choose(
      List<F> files, PartitionSpec spec, long budget) {
    List<List<F>> groups = new ArrayList<>();
    Multimaps.index(files, file -> spec.partitionToPath(file.data().partition()))
        .asMap()
        .values()
        .forEach(partition -> groups.addAll(groups(List.copyOf(partition))));
    groups.sort(Comparator.comparingLong(g -> g.stream().mapToLong(Candidate::liveRows).sum()));
    List<List<F>> chosen = new ArrayList<>();
    long rows = 0;
    for (int i = 0; i < groups.size() && rows < budget; i++) {
      List<F> group = groups.get(i);
      int taken = 0;
      // Two at least, as one small file by itself would only be copied.
      while (taken < group.size() && (taken < 2 || rows < budget)) {
        rows += group.get(taken++).liveRows();
      }
      chosen.add(group.subList(0, taken));
    }
    return chosen;
  }

  /**
   * The small files to merge where any may join any, in their given order. Ample ones stay, as
   * merging them within a budget would rewrite the same rows again and again.
   */
  public <F extends Candidate> List<F> chooseInAnyOrder(
      List<F> files, PartitionSpec spec, long budget) {
    List<F> largestFirst =
        files.stream()
            .filter(file -> isSmall(file) && file.liveRows() < AMPLE_ROWS)
            .sorted(Comparator.comparingLong(file -> -file.liveRows()))
            .toList();
    Set<F> chosen = new HashSet<>();
    choose(largestFirst, spec, budget).forEach(chosen::addAll);
    return files.stream().filter(chosen::contains).toList();
  }

  private <F extends Candidate> List<List<F>> groups(List<F> files) {
    BitSet small = new BitSet();
    BitSet chosen = worn(files);
    for (int i = 0; i < files.size(); i++) {
      small.set(i, isSmall(files.get(i)));
    }
    for (int from = small.nextSetBit(0); from >= 0; ) {
      int to = small.nextClearBit(from);
      // Behind a large file, small ones get no more neighbours to wait for.
      boolean closed = to < files.size() && to - from > 1;
      chosen.set(closed ? from : from + firstToMerge(files.subList(from, to)), to);
      from = small.nextSetBit(to);
    }
    List<List<F>> groups = new ArrayList<>();
    for (int from = chosen.nextSetBit(0); from >= 0; ) {
      int to = chosen.nextClearBit(from);
      groups.add(files.subList(from, to));
      from = chosen.nextSetBit(to);
    }
    return groups;
  }

  /** The files with the highest shares of deleted rows free the most for what they cost. */
  private BitSet worn(List<? extends Candidate> files) {
    double excess = 0;
    for (Candidate file : files) {
      excess += excessRows(file);
    }
    List<Integer> worstFirst =
        IntStream.range(0, files.size())
            .boxed()
            .sorted(Comparator.comparingDouble(i -> liveShare(files.get(i))))
            .toList();
    BitSet worn = new BitSet();
    for (int i : worstFirst) {
      Candidate file = files.get(i);
      if (excess > 0 || liveShare(file) <= LIVE_SHARE_MIN) {
        worn.set(i);
        excess -= excessRows(file) + deletedShareMax * file.liveRows();
      }
    }
    return worn;
  }

  private double excessRows(Candidate file) {
    return (1 - deletedShareMax) * file.data().recordCount() - file.liveRows();
  }

  private static double liveShare(Candidate file) {
    return (double) file.liveRows() / file.data().recordCount();
  }

  static boolean isSmall(Candidate file) {
    return file.data().fileSizeInBytes() < SMALL_BYTES;
  }

  /** The start of the longest tail that is worth merging, which may be empty. */
  private int firstToMerge(List<? extends Candidate> files) {
    long later = files.stream().mapToLong(CompactionPolicy::size).sum();
    for (int i = 0; i + filesPerMerge <= files.size(); i++) {
      later -= size(files.get(i));
      int count = files.size() - i;
      boolean enough = count >= 2 * filesPerMerge || later < (count - 1) * AMPLE_ROWS;
      if (enough && 2 * size(files.get(i)) <= later) {
        return i;
      }
    }
    return files.size();
  }

  private static long size(Candidate file) {
    return Math.max(SMALLEST_SIZE_ROWS, file.liveRows());
  }
}
