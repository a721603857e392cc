package dev.refinery.lake;

import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Settles a commit whose reply was lost by looking at the table. A catalog client that retries such
 * a commit is told that it conflicts, and Iceberg would then delete manifests that are live.
 *
 * <p>It also puts the table's mark on manifests, and holds a commit to {@code gc.enabled}.
 */
record CertainCommits(TableOperations catalog, TableMark mark) implements TableOperations {

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    Snapshot added = metadata.currentSnapshot();
    try {
      catalog.commit(base, sparingOldMetadata(metadata));
    } catch (RuntimeException failure) {
      if (added == null
          || base.snapshot(added.snapshotId()) != null
          || !hasLanded(added, failure)) {
        throw failure;
      }
    }
  }

  /** Iceberg deletes old metadata files after a commit, whatever {@code gc.enabled} says. */
  private static TableMetadata sparingOldMetadata(TableMetadata metadata) {
    String deletes = TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED;
    return TableFolder.allowsDeletes(metadata.properties())
            || !metadata.propertyAsBoolean(deletes, false)
        ? metadata
        : TableMetadata.buildFrom(metadata).setProperties(Map.of(deletes, "false")).build();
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
    return catalog.metadataFileLocation(mark.on(fileName));
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return new CertainCommits(catalog.temp(uncommitted), mark);
  }
}
