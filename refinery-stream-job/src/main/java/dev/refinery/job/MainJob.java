package dev.refinery.job;

import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.AfterCommit;
import dev.refinery.lake.commit.Committer;
import dev.refinery.lake.commit.JobPlan;
import dev.refinery.lake.commit.Report;
import dev.refinery.lake.commit.Resume;
import dev.refinery.lake.read.Ticks;
import dev.refinery.lake.write.AppendWriter;
import dev.refinery.lake.write.NettingWriter;
import dev.refinery.lake.write.Target;
import dev.refinery.sql.StreamingSql;
import dev.refinery.sql.TablePlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.FileScanTask;

/** The job of phase 1, ready to be built. */
public final class MainJob {
  private final PurePlan plan;
  private final Lake lake;
  private final JobPlan job;

  private MainJob(PurePlan plan, Lake lake, JobPlan job) {
    this.plan = plan;
    this.lake = lake;
    this.job = job;
  }

  /** Creates the tables that are missing, and finds the state to start from. */
  public static MainJob prepare(PurePlan plan, Lake lake, Survey survey, String checkpoints) {
    String project = plan.project();
    List<Target> targets = new ArrayList<>();
    List<String> definition = new ArrayList<>();
    targets.add(
        Target.derived(
            lake, TableName.rejects(project), Layout.unpartitioned(Refiner.REJECT_COLUMNS)));
    for (SourcePlan source : plan.sources()) {
      TableName name = TableName.pure(project, source.name());
      targets.add(RawLayer.target(lake, project, source.source()));
      if (source.waiting() == null) {
        targets.add(Target.derived(lake, name, source.layout()));
      } else {
        lake.ensure(name, source.layout());
      }
      definition.add(source.fingerprint());
    }
    for (TablePlan table : plan.tables().ready()) {
      targets.add(
          Target.derived(lake, TableName.pure(project, table.name()), PurePlan.layout(table)));
      definition.add(table.fingerprint());
    }
    JobPlan job =
        JobPlan.of(
            lake, TableName.commits(project), targets, definition, survey.start(), checkpoints);
    GapLog.record(lake, project, survey.gaps());
    return new MainJob(
        plan, lake, survey.gaps().isEmpty() ? job : job.startingOver("it goes on past a gap"));
  }

  public JobPlan job() {
    return job;
  }

  public StreamGraph build(StreamExecutionEnvironment env, KafkaAccess kafka) {
    String project = plan.project();
    StreamingSql sql =
        new StreamingSql(
            env,
            project,
            (namespace, table, columns) -> {
              throw new IllegalStateException(table + " is read before it is built");
            });
    List<DataStream<Report>> reports = new ArrayList<>();
    for (SourcePlan source : plan.sources()) {
      SingleOutputStreamOperator<RowData> rows = intake(env, kafka, source);
      reports.add(rows.getSideOutput(Report.TAG));
      if (source.waiting() == null) {
        Target target = job.target(TableName.pure(project, source.name()));
        SingleOutputStreamOperator<RowData> written =
            source.source().keyed()
                ? NewestPerKey.attach(rows, source, target)
                : AppendWriter.attach(rows, target);
        reports.add(written.getSideOutput(Report.TAG));
        sql.provide(source.name(), written);
      }
    }
    for (TablePlan table : plan.tables().ready()) {
      Target target = job.target(TableName.pure(project, table.name()));
      SingleOutputStreamOperator<RowData> written =
          NettingWriter.attach(sql.run(table), target, table.definition().key());
      reports.add(written.getSideOutput(Report.TAG));
      sql.provide(table.name(), written);
    }
    Committer.attach(reports, job.commits(), AfterCommit.NOTHING);
    return sql.graph();
  }

  private SingleOutputStreamOperator<RowData> intake(
      StreamExecutionEnvironment env, KafkaAccess kafka, SourcePlan source) {
    String project = plan.project();
    List<FileScanTask> replay =
        job.resume() instanceof Resume.StartOver
            ? RawLayer.head(lake, project, source.source()).files()
            : List.of();
    Intake intake =
        new Intake(
            kafka,
            source,
            job.target(TableName.raw(project, source.name())),
            job.target(TableName.rejects(project)),
            job.commits().archived().of(source.name()),
            replay);
    return Ticks.attach(env, source.name())
        .transform("Take in " + source.name(), InternalTypeInfo.of(source.columns()), intake)
        .uid(source.name() + "/intake");
  }
}
