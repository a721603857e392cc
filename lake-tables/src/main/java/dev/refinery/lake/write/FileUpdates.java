package dev.refinery.lake.write;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.lake.Retracted;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.files.Manifests;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
  /** By how much the table grows; in the first commit of an epoch, from nothing. */
  public long netRows() {
    return kept().stream().mapToLong(WriterReport.Kept::rows).sum()
        + FileEdit.of(reports).netRows();
  }

  /** Whether the files that are kept are still as they were read. */
  public boolean buildOn(Table table) {
    Snapshot head = table.currentSnapshot();
    return kept().stream().allMatch(kept -> head != null && head.snapshotId() == kept.snapshot());
  }

  /**
   * The same in few reports, for a table that has to wait: files that came and went are left out.
   */
  public List<WriterReport.Files> condensed() {
    FileEdit edit = FileEdit.of(reports);
    WriterReport.Files first = reports.get(0);
    return Stream.concat(
            reports.stream()
                .filter(
                    report ->
                        report instanceof WriterReport.Kept
                            || report instanceof WriterReport.Marked),
            Stream.of(
                new WriterReport.Written(
                    first.table(), first.checkpoint(), edit.added(), edit.removed(), null)))
        .toList();
  }

  private List<WriterReport.Kept> kept() {
    return Lists.newArrayList(Iterables.filter(reports, WriterReport.Kept.class));
  }

  /**
   * Adds the changes as one snapshot, and the compaction as a "replace" snapshot after it, which
   * readers of changes can skip.
   *
   * @param replaces whether all that the table holds goes, but for the files that are kept
   */
  public void addTo(TableChange change, long checkpoint, boolean replaces) {
    WriterReport.Marked.addAll(Iterables.filter(reports, WriterReport.Marked.class), change);
    // After an aborted checkpoint or a pause, later changes build on its files, so all become one
    // step.
    if ((replaces && kept().isEmpty())
        || reports.stream().anyMatch(report -> report.checkpoint() != checkpoint)) {
      change.add(delta(change, FileEdit.of(reports), replaces));
      return;
    }
    List<WriterReport.Written> changes =
        Lists.newArrayList(Iterables.filter(reports, WriterReport.Written.class));
    boolean compacts = reports.stream().anyMatch(WriterReport.Compacted.class::isInstance);
    // With no files at all, the snapshot is there for its stamp.
    if (replaces || !changes.isEmpty() || !compacts) {
      RowDelta delta = delta(change, FileEdit.of(changes), replaces);
      if (!replaces && changes.stream().allMatch(written -> written.retracted() != null)) {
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

  private RowDelta delta(TableChange change, FileEdit edit, boolean replaces) {
    Table table = change.transaction().table();
    Snapshot head = table.currentSnapshot();
    if (replaces && head != null) {
      Set<String> staying =
          kept().stream().flatMap(kept -> kept.locations().stream()).collect(Collectors.toSet());
      for (ManifestFile manifest : head.allManifests(table.io())) {
        Manifests.forEachFile(
            table,
            manifest,
            file -> {
              if (!staying.contains(file.location())) {
                edit.remove(file);
              }
            });
      }
    }
    RowDelta delta = change.transaction().newRowDelta();
    if (head != null) {
      delta.validateFromSnapshot(head.snapshotId());
    }
    edit.addTo(delta);
    return delta;
  }
}
