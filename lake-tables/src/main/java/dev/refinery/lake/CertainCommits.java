package dev.refinery.lake;

import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Settles a commit whose reply was lost by looking at the table. A catalog client that retries such
 * a commit is told that it conflicts, and Iceberg would then delete manifests that are live.
 */
record CertainCommits(TableOperations catalog) implements TableOperations {

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    Snapshot added = metadata.currentSnapshot();
    try {
      catalog.commit(base, metadata);
    } catch (RuntimeException failure) {
      if (added == null
          || base.snapshot(added.snapshotId()) != null
          || !hasLanded(added, failure)) {
        throw failure;
      }
    }
  }

  private boolean hasLanded(Snapshot snapshot, RuntimeException failure) {
    try {
      return catalog.refresh().snapshot(snapshot.snapshotId()) != null;
    } catch (RuntimeException unreachable) {
      // Nobody knows, so nothing may be deleted. The next attempt reads the stamp.
      failure.addSuppressed(unreachable);
      throw new CommitStateUnknownException(failure);
    }
  }

  @Override
  public TableMetadata current() {
    return catalog.current();
  }

  @Override
  public TableMetadata refresh() {
    return catalog.refresh();
  }

  @Override
  public FileIO io() {
    return catalog.io();
  }

  @Override
  public EncryptionManager encryption() {
    return catalog.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return catalog.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return catalog.temp(uncommitted);
  }
}
