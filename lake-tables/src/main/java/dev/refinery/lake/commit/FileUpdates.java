package dev.refinery.lake.commit;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.maintain.Manifests;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Turns the reports about one table into snapshots. */
record FileUpdates(List<Report.Written> changes, List<Report.Compacted> compactions) {

  static FileUpdates of(List<Report.Files> reports) {
    return new FileUpdates(
        Lists.newArrayList(Iterables.filter(reports, Report.Written.class)),
        Lists.newArrayList(Iterables.filter(reports, Report.Compacted.class)));
  }

  /** By how much the table grows. */
  long netRows() {
    return changes.stream().mapToLong(Report.Written::netRows).sum();
  }

  /**
   * Adds the changes as one snapshot, and the compaction as a "replace" snapshot after it, which
   * readers of changes can skip.
   *
   * @param replaces whether all that the table holds goes, in the same snapshot as the new rows
   *     come
   */
  void addTo(TableChange change, long checkpoint, boolean replaces) {
    Table table = change.transaction().table();
    Map<String, ContentFile<?>> added = new LinkedHashMap<>();
    List<ContentFile<?>> removed = new ArrayList<>();
    changes.forEach(written -> written.files().forEach(file -> added.put(file.location(), file)));
    // After an aborted checkpoint, later changes build on its compaction, so all become one step.
    boolean separate =
        compactions.stream().allMatch(compaction -> compaction.checkpoint() == checkpoint)
            && !replaces;
    if (!separate) {
      compactions.forEach(
          compaction -> compaction.files().forEach(file -> added.put(file.location(), file)));
      compactions.stream()
          .flatMap(Report.Compacted::removed)
          .filter(file -> added.remove(file.location()) == null)
          .forEach(removed::add);
    }
    Snapshot head = table.currentSnapshot();
    RowDelta delta = change.transaction().newRowDelta();
    if (head != null) {
      delta.validateFromSnapshot(head.snapshotId());
      if (replaces) {
        head.allManifests(table.io())
            .forEach(manifest -> Manifests.forEachFile(table, manifest, removed::add));
      }
    }
    Iterables.filter(added.values(), DataFile.class).forEach(delta::addRows);
    Iterables.filter(added.values(), DeleteFile.class).forEach(delta::addDeletes);
    Iterables.filter(removed, DataFile.class).forEach(delta::removeRows);
    Iterables.filter(removed, DeleteFile.class).forEach(delta::removeDeletes);
    long changed = change.add(delta);
    if (separate && !compactions.isEmpty()) {
      RewriteFiles rewrite = change.transaction().newRewrite().validateFromSnapshot(changed);
      for (Report.Compacted compaction : compactions) {
        compaction.removedData().forEach(rewrite::deleteFile);
        compaction.removedDeletes().forEach(rewrite::deleteFile);
        compaction.added().dataFiles().forEach(rewrite::addFile);
        compaction.added().deleteFiles().forEach(rewrite::addFile);
      }
      change.add(rewrite);
    }
  }
}
