package dev.refinery.cli.flink;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/** The RocksDB settings that Flink has no key for. Flink creates this by name. */
public final class StateOptions implements RocksDBOptionsFactory {
  private static final long serialVersionUID = 1L;

  /** The manifest grows with every checkpoint and is copied into each; by default up to 1 GB. */
  private static final long MANIFEST_BYTES_MAX = 32L << 10;

  /** Every checkpoint adds a file, and merging them rewrites a level that it then uploads again. */
  private static final int NEW_FILES_PER_MERGE = 10;

  @Override
  public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
    return options.setMaxManifestFileSize(MANIFEST_BYTES_MAX);
  }

  @Override
  public ColumnFamilyOptions createColumnOptions(
      ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
    // Most lookups are of new keys, which a Bloom filter answers without a search of the memtable.
    return options
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.02)
        .setLevel0FileNumCompactionTrigger(NEW_FILES_PER_MERGE);
  }
}
