package dev.refinery.lake.commit;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.rows.JavaSerialized;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.OutputTag;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** What operators tell the committer before a barrier. */
public sealed interface Report extends Serializable {
  OutputTag<Report> TAG = new OutputTag<>("reports", new JavaSerialized<>(Report.class));

  /** One subtask's files for one table. */
  record Written(TableName table, List<DataFile> dataFiles, List<DeleteFile> deleteFiles)
      implements Report {}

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
