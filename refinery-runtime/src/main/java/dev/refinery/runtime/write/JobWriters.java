package dev.refinery.runtime.write;

import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.job.JobPlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/** The operators of one job that report to its committer. */
public final class JobWriters {
  private final JobPlan job;
  private final List<DataStream<WriterReport>> reports = new ArrayList<>();

  public JobWriters(JobPlan job) {
    this.job = job;
  }

  public JobPlan job() {
    return job;
  }

  public void add(SingleOutputStreamOperator<?> operator) {
    reports.add(operator.getSideOutput(WriterReport.TAG));
  }

  /** Writes a changelog to one of the job's tables, and returns it netted. */
  public DataStream<RowData> write(DataStream<RowData> changes, TableName table, List<String> key) {
    SingleOutputStreamOperator<RowData> written =
        NettingWriter.attach(changes, job.target(table), key, job.follow());
    add(written);
    return written;
  }

  public List<DataStream<WriterReport>> reports() {
    return List.copyOf(reports);
  }
}
