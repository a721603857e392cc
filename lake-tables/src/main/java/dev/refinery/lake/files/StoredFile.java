package dev.refinery.lake.files;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;

/** A data file with the position delete files that apply to it. */
public record StoredFile(DataFile data, List<DeleteFile> deletes)
    implements CompactionPolicy.Candidate, Serializable {
  @Override
  public long liveRows() {
    return data.recordCount() - deletes.stream().mapToLong(DeleteFile::recordCount).sum();
  }

  public StoredFile withoutDeletes() {
    return new StoredFile(data, List.of());
  }

  public FileScanTask task(Table table) {
    return task(table, requireNonNull(table.specs().get(data.specId())));
  }

  public FileScanTask task(Table table, PartitionSpec spec) {
    return new BaseFileScanTask(
        data,
        deletes.toArray(DeleteFile[]::new),
        SchemaParser.toJson(table.schema()),
        PartitionSpecParser.toJson(spec),
        ResidualEvaluator.unpartitioned(Expressions.alwaysTrue()));
  }
}
