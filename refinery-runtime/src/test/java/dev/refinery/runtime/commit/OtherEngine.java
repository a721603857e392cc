package dev.refinery.runtime.commit;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Lake;
import dev.refinery.runtime.commit.StoredRows.Pair;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** Changes tables through plain Iceberg. Each method returns whether it found something to do. */
record OtherEngine(Map<String, TableMetadata> tables, MemoryCatalog catalog, StoredRows stored) {
  /** Moves the indexed table's rows to a new file; elsewhere any "replace" snapshot will do. */
  boolean compact(String name) {
    TableMetadata metadata = tables.get(name);
    if (metadata == null || stored.files(metadata, metadata.currentSnapshot()).isEmpty()) {
      return false;
    }
    if (!name.equals(CommitOracle.NEWEST)) {
      load(name).rewriteManifests().scanManifestsWith(Lake.SAME_THREAD).commit();
      return true;
    }
    Snapshot head = metadata.currentSnapshot();
    List<ContentFile<?>> files = stored.files(metadata, head);
    RewriteFiles rewrite = load(name).newRewrite().validateFromSnapshot(head.snapshotId());
    Iterables.filter(files, DataFile.class).forEach(rewrite::deleteFile);
    Iterables.filter(files, DeleteFile.class).forEach(rewrite::deleteFile);
    commit(rewrite.addFile(stored.data(stored.pairs(metadata, head))));
    return true;
  }

  boolean addRow(String name) {
    if (!tables.containsKey(name)) {
      return false;
    }
    commit(load(name).newFastAppend().appendFile(stored.data(List.of(new Pair(-9, -9)))));
    return true;
  }

  private Table load(String name) {
    return catalog.loadTable(TableIdentifier.of("shop", name));
  }

  private static void commit(SnapshotUpdate<?> update) {
    update.scanManifestsWith(Lake.SAME_THREAD);
    update.writeManifestsWith(Lake.SAME_THREAD, 1);
    update.commit();
  }
}
