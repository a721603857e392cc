package dev.refinery.workspace;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionOptionsUniversal;
import org.rocksdb.DBOptions;

/** The RocksDB settings that Flink has no key for. Flink creates this by name. */
public final class StateOptions implements RocksDBOptionsFactory {
  private static final long serialVersionUID = 1L;

  /**
   * The manifest grows with every checkpoint and is copied into each; by default up to 1 GB. Below
   * 20 kB, Flink keeps it inside the checkpoint's metadata rather than in a file of its own.
   */
  private static final long MANIFEST_BYTES_MAX = 16L << 10;

  private static final int SORTED_RUNS_MAX = 10;

  /** A run merges with the newer ones when it is at most this many percent larger than they are. */
  private static final int SIZE_RATIO_PERCENT = 50;

  private static final int DEAD_SPACE_PERCENT_MAX = 100;

  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
    // Each stage has a database, for which RocksDB would set megabytes aside on the disk.
    return options.setMaxManifestFileSize(MANIFEST_BYTES_MAX).setAllowFAllocate(false);
  }

  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
    CompactionOptionsUniversal tiers =
        new CompactionOptionsUniversal()
            .setSizeRatio(SIZE_RATIO_PERCENT)
            .setMaxSizeAmplificationPercent(DEAD_SPACE_PERCENT_MAX);
    handles.add(tiers);
    return options
        .setCompactionOptionsUniversal(tiers)
        .setLevel0FileNumCompactionTrigger(SORTED_RUNS_MAX)
        // A lookup of a key that has not changed lately then needs no search of the memtable.
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.02);
  }
}
