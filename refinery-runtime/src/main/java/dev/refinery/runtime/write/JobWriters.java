package dev.refinery.runtime.write;

import com.google.common.collect.Iterables;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The operators of one job that report to its committer. */
public final class JobWriters {
  private final JobPlan job;
  private final Map<TableName, RowKey> keys = new HashMap<>();
  private String part = "";
  private final List<DataStream<WriterReport>> reports = new ArrayList<>();

  public JobWriters(JobPlan job) {
    this.job = job;
  }

  public JobPlan job() {
    return job;
  }

  /** Builds the operators of a {@link Part}, whose uids then name its generation. */
  public <T> T build(StreamExecutionEnvironment env, String name, Supplier<T> operators) {
    part = name;
    int first = env.getTransformations().size();
    T result = operators.get();
    for (Transformation<?> made : Iterables.skip(env.getTransformations(), first)) {
      if (made.getUid() != null) {
        made.setUid(job.generations().uidPrefix(name) + made.getUid());
      }
    }
    return result;
  }

  /** The one that is being built. */
  public String part() {
    return part;
  }

  /** Notes by which key a table's rows come to its writer's subtasks. */
  public void keyed(TableName table, RowKey key) {
    keys.put(table, key);
  }

  /** Null for a table that is only appended to. */
  public @Nullable RowKey keyOf(TableName table) {
    return keys.get(table);
  }

  public void add(SingleOutputStreamOperator<?> operator) {
    reports.add(operator.getSideOutput(WriterReport.TAG));
  }

  /** Writes a changelog to one of the job's tables, and returns it netted. */
  public DataStream<RowData> write(DataStream<RowData> changes, TableName table, List<String> key) {
    SingleOutputStreamOperator<RowData> written =
        NettingWriter.attach(changes, job.target(table), key, job.follow());
    add(written);
    keyed(table, RowKey.of(job.target(table).columns(), key));
    return written;
  }

  public List<DataStream<WriterReport>> reports() {
    return List.copyOf(reports);
  }
}
