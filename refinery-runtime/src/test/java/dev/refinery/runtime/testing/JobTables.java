package dev.refinery.runtime.testing;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.model.Housekeeping;
import dev.refinery.rows.RowValues;
import dev.refinery.runtime.commit.Committer;
import dev.refinery.runtime.commit.JobMetrics;
import dev.refinery.runtime.commit.Upstream;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.follow.Ticks;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.write.JobWriters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A real catalog in a folder, and the plans and the committer of a job on it. */
public final class JobTables implements AutoCloseable {
  public static final String PROJECT = "shop";
  public static final TableName LOG = TableName.commits(PROJECT);

  private final Path folder;
  private final Lake lake;

  public JobTables(Path folder) {
    this.folder = folder;
    lake =
        new LakeAddress(
                Map.of(
                    "type",
                    "jdbc",
                    "uri",
                    "jdbc:sqlite:" + folder.resolve("catalog.db") + "?synchronous=off",
                    "jdbc.schema-version",
                    "V1",
                    "warehouse",
                    "file://" + folder.resolve("warehouse")))
            .open();
  }

  public static RowType columns(String sql) {
    return (RowType) LogicalTypeParser.parse("ROW<" + sql + ">", JobTables.class.getClassLoader());
  }

  public Lake lake() {
    return lake;
  }

  public TargetTable indexed(String name, RowType columns) {
    return TargetTable.indexed(
        lake, new TableName(PROJECT, name), Layout.unpartitioned(columns), true);
  }

  /** Claims the log, and plans a job as its owner. */
  public JobPlan plan(String owner, String definition, List<TargetTable> targets) {
    CommitLog.ensure(lake, LOG).claim(owner);
    String checkpoints = folder.resolve("checkpoints").toString();
    JobSite site =
        new JobSite(
            lake, owner, checkpoints, 1, true, Housekeeping.DEFAULT, InstantSource.system());
    return JobPlan.of(
        site,
        LOG,
        targets,
        List.of(
            new Part("all", definition, targets.stream().map(TargetTable::name).toList(), Set.of()),
            new Part(Part.ofSource("unchanged"), "", List.of(), Set.of())),
        Offsets.NONE,
        List.of());
  }

  /** A job in which the committer follows the writer that {@code write} adds. */
  public static HarnessJob.Wiring committing(JobPlan plan, Function<JobWriters, Flow> write) {
    return new HarnessJob.Wiring() {
      @Override
      public Flow addTo(Dataflow dataflow) {
        return write.apply(new JobWriters(plan, dataflow));
      }

      @Override
      public Transformation<?> committer() {
        Upstream unwatched = unused -> committed -> committed;
        return Committer.attach(
                Ticks.once(new StreamExecutionEnvironment(), "reports")
                    .map(tick -> null, WriterReport.TYPE),
                plan,
                new JobMetrics.Subject(unwatched, Duration.ZERO, LOG, LOG))
            .getTransformation();
      }
    };
  }

  /** Tells such a job that it has read more, which makes its next checkpoint a commit. */
  public static void advance(HarnessJob job) throws Exception {
    job.tell(new WriterReport.Reached(Offsets.NONE));
  }

  /** Makes the plan's folder look as Flink leaves it after a checkpoint. */
  public static Path leaveCheckpoint(JobPlan plan, long id) throws IOException {
    Path epoch = Path.of(plan.settings().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY));
    Path checkpoint = Files.createDirectories(epoch.resolve("chk-" + id));
    Files.writeString(checkpoint.resolve("_metadata"), "");
    return checkpoint;
  }

  public Commit lastCommit() {
    return CommitLog.last(lake, LOG).orElseThrow();
  }

  /** The table's rows at the snapshot that the last commit names. */
  public List<List<Object>> rows(TableName name) {
    TableSnapshot table =
        TableSnapshot.at(name, lake.load(name), lastCommit().snapshot(name)).orElseThrow();
    var values = RowValues.converter(table.columns());
    List<List<Object>> rows = new ArrayList<>();
    table.forEach(row -> rows.add(values.apply(row)));
    return rows;
  }

  @Override
  public void close() {
    lake.close();
  }
}
