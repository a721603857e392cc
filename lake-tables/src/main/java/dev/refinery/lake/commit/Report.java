package dev.refinery.lake.commit;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.rows.JavaSerialized;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** What operators tell the committer before a barrier. */
public sealed interface Report extends Serializable {
  OutputTag<Report> TAG = new OutputTag<>("reports", new JavaSerialized<>(Report.class));

  /** Files that one subtask has written for one table. */
  sealed interface Files extends Report {
    TableName table();

    Stream<ContentFile<?>> files();
  }

  /** Changes to rows. */
  record Written(TableName table, List<DataFile> dataFiles, List<DeleteFile> deleteFiles)
      implements Files {

    @Override
    public Stream<ContentFile<?>> files() {
      return Stream.concat(dataFiles.stream(), deleteFiles.stream());
    }

    public boolean isEmpty() {
      return dataFiles.isEmpty() && deleteFiles.isEmpty();
    }

    public long changedRows() {
      return files().mapToLong(ContentFile::recordCount).sum();
    }

    long netRows() {
      return dataFiles.stream().mapToLong(DataFile::recordCount).sum()
          - deleteFiles.stream().mapToLong(DeleteFile::recordCount).sum();
    }
  }

  /** The same rows in other files, after the changes of that checkpoint. */
  record Compacted(
      long checkpoint, List<DataFile> removedData, List<DeleteFile> removedDeletes, Written added)
      implements Files {

    @Override
    public TableName table() {
      return added.table();
    }

    @Override
    public Stream<ContentFile<?>> files() {
      return added.files();
    }

    Stream<ContentFile<?>> removed() {
      return Stream.concat(removedData.stream(), removedDeletes.stream());
    }
  }

  /**
   * How far the job's input has been read. Only this makes a checkpoint worth committing.
   *
   * @param upstreamCommit for a consumer, the commit of phase 1 that it has read up to
   * @param inputs for a consumer, the snapshots of the tables that it reads
   */
  record Reached(Offsets offsets, @Nullable Long upstreamCommit, Map<String, Long> inputs)
      implements Report {

    public Reached(Offsets offsets) {
      this(offsets, null, Map.of());
    }

    Reached then(Reached next) {
      return new Reached(offsets.max(next.offsets), next.upstreamCommit, next.inputs);
    }
  }
}
