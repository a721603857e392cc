package dev.refinery.runtime.testing;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.job.JobPlan;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** The smallest whole job: a changelog of {@link RandomPairs}, one writer and the committer. */
public final class PairsJob {
  public static final String INPUT = "pairs";
  public static final TableName TABLE = new TableName(JobTables.PROJECT, INPUT);

  private PairsJob() {}

  public static JobPlan plan(JobTables tables, String owner, String definition) {
    return tables.plan(owner, definition, List.of(tables.indexed(INPUT, RandomPairs.COLUMNS)));
  }

  public static HarnessJob.Wiring wiring(JobPlan plan, List<String> key) {
    return JobTables.committing(
        plan,
        writers ->
            writers.write(
                HarnessJob.input(writers.dataflow(), INPUT, RandomPairs.COLUMNS), TABLE, key));
  }

  public static HarnessJob.Wiring wiring(JobPlan plan) {
    return wiring(plan, List.of("k"));
  }

  /** Sends a row that the next checkpoint commits. */
  public static void insert(HarnessJob job, long key, long value) throws Exception {
    job.send(INPUT, GenericRowData.of(key, value));
    JobTables.advance(job);
  }
}
