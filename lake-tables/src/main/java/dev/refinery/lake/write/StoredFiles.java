package dev.refinery.lake.write;

import dev.refinery.lake.TableName;
import dev.refinery.lake.files.StoredFile;
import dev.refinery.lake.read.TableSnapshot;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * The files of one snapshot that a job which starts over may keep.
 *
 * @param files largest first, which is the order that compaction leaves
 * @param plain whether they are all of the snapshot's files, and none has deleted rows
 */
public record StoredFiles(long snapshot, List<StoredFile> files, boolean plain)
    implements Serializable {

  /** Empty where every row of {@code table} has to be written again to give {@code target}. */
  public static Optional<StoredFiles> of(Table table, TargetTable target) {
    Snapshot head = table.currentSnapshot();
    // A kept file would go on holding the values of a column that has been taken out.
    if (head == null
        || table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)
        || !target.keepsFieldsOf(table)) {
      return Optional.empty();
    }
    List<FileScanTask> all = TableSnapshot.tasks(table.newScan().useSnapshot(head.snapshotId()));
    List<StoredFile> files =
        all.stream()
            .filter(task -> task.file().specId() == target.table().spec().specId())
            .filter(task -> task.deletes().stream().allMatch(StoredFiles::isLikeOurs))
            .map(task -> new StoredFile(task.file(), List.copyOf(task.deletes())))
            .sorted(Comparator.comparingLong(file -> -file.liveRows()))
            .toList();
    return files.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new StoredFiles(
                head.snapshotId(),
                files,
                files.size() == all.size()
                    && all.stream().allMatch(task -> task.deletes().isEmpty())));
  }

  /** For {@link #plain} ones that all stay. */
  public WriterReport.Kept keptWhole(TableName table, long checkpoint) {
    return new WriterReport.Kept(
        table,
        checkpoint,
        snapshot,
        files.stream().map(file -> file.data().location()).toList(),
        files.stream().mapToLong(StoredFile::liveRows).sum());
  }

  private static boolean isLikeOurs(DeleteFile deletes) {
    return deletes.content() == FileContent.POSITION_DELETES
        && deletes.format() == FileFormat.PARQUET
        && ContentFileUtil.isFileScoped(deletes);
  }
}
