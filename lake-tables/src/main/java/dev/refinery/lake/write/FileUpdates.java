package dev.refinery.lake.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.files.Manifests;
import java.util.List;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Turns the reports about one table into snapshots.
 *
 * @param reports each subtask's in the order in which it sent them
 */
public record FileUpdates(List<WriterReport.Files> reports) {
  /** By how much the table grows. */
  public long netRows() {
    return FileEdit.of(reports).netRows();
  }

  /**
   * Adds the changes as one snapshot, and the compaction as a "replace" snapshot after it, which
   * readers of changes can skip.
   *
   * @param replaces whether all that the table holds goes, in the same snapshot as the new rows
   *     come
   */
  public void addTo(TableChange change, long checkpoint, boolean replaces) {
    WriterReport.Marked.addAll(Iterables.filter(reports, WriterReport.Marked.class), change);
    // After an aborted checkpoint, later changes build on its files, so all become one step.
    if (replaces || reports.stream().anyMatch(report -> report.checkpoint() != checkpoint)) {
      FileEdit edit = FileEdit.of(reports);
      Table table = change.transaction().table();
      if (replaces && table.currentSnapshot() != null) {
        for (ManifestFile manifest : table.currentSnapshot().allManifests(table.io())) {
          Manifests.forEachFile(table, manifest, edit::remove);
        }
      }
      change.add(delta(change, edit));
      return;
    }
    List<WriterReport.Written> changes =
        Lists.newArrayList(Iterables.filter(reports, WriterReport.Written.class));
    boolean compacts = reports.stream().anyMatch(WriterReport.Compacted.class::isInstance);
    // With no files at all, the snapshot is there for its stamp.
    if (!changes.isEmpty() || !compacts) {
      RowDelta delta = delta(change, FileEdit.of(changes));
      if (changes.stream().allMatch(written -> written.retracted() != null)) {
        Retracted.record(
            changes.stream().flatMap(w -> requireNonNull(w.retracted()).stream()).toList(), delta);
      }
      change.add(delta);
    }
    if (compacts) {
      long head = change.transaction().table().currentSnapshot().snapshotId();
      RewriteFiles rewrite = change.transaction().newRewrite().validateFromSnapshot(head);
      FileEdit.of(Iterables.filter(reports, WriterReport.Compacted.class)).addTo(rewrite);
      change.add(rewrite);
    }
  }

  private static RowDelta delta(TableChange change, FileEdit edit) {
    Snapshot head = change.transaction().table().currentSnapshot();
    RowDelta delta = change.transaction().newRowDelta();
    if (head != null) {
      delta.validateFromSnapshot(head.snapshotId());
    }
    edit.addTo(delta);
    return delta;
  }
}
