package dev.refinery.job;

import dev.refinery.job.plan.PurePlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Rejects;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.JobPlan;
import dev.refinery.lake.write.AppendWriter;
import dev.refinery.lake.write.JobWriters;
import dev.refinery.lake.write.Target;
import dev.refinery.sql.StreamingSql;
import dev.refinery.sql.integrity.Integrity;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/**
 * Writes phase 1's rejects and orphans. A record's reject is for ever, so the intake appends it.
 * But a derived table's must go when its row is corrected, so with such rules one writer keeps all.
 */
final class PureAudit {
  private final PurePlan plan;
  private final JobWriters writers;
  private final Target rejectsTable;
  private final List<DataStream<RowData>> rejects = new ArrayList<>();

  PureAudit(PurePlan plan, JobPlan job, JobWriters writers) {
    this.plan = plan;
    this.writers = writers;
    rejectsTable = job.target(TableName.rejects(plan.project()));
  }

  static List<Target> targets(PurePlan plan, Lake lake) {
    TableName rejects = TableName.rejects(plan.project());
    Layout layout = new Layout(Rejects.COLUMNS, List.of(), SourcePlan.definitions(plan.sources()));
    List<Target> targets = new ArrayList<>();
    targets.add(
        plan.tables().ruled().isEmpty()
            ? Target.appended(lake, rejects, layout)
            : Target.indexed(lake, rejects, layout, false));
    TableName orphans = TableName.orphans(plan.project());
    Layout columns = Layout.unpartitioned(Integrity.ORPHAN_COLUMNS);
    lake.ensure(orphans, columns);
    Target.onceUsed(lake, orphans, columns, !plan.tables().links().isEmpty())
        .ifPresent(targets::add);
    return targets;
  }

  void addIntake(SingleOutputStreamOperator<RowData> intake) {
    if (rejectsTable.indexed()) {
      rejects.add(intake.getSideOutput(Rejects.OUTPUT));
    }
  }

  void addWarnings(SourcePlan source, DataStream<RowData> warnings) {
    if (rejectsTable.indexed()) {
      rejects.add(warnings);
    } else {
      writers.add(AppendWriter.attach(warnings, rejectsTable).uid(source.name() + "/warnings"));
    }
  }

  /** Call it once every table has been given to {@code sql}. */
  void write(StreamingSql sql) {
    plan.tables().ruled().forEach(table -> rejects.add(Rejects.withNoPosition(sql.rejects(table))));
    rejects.stream()
        .reduce((a, b) -> a.union(b))
        .ifPresent(all -> writers.write(all, rejectsTable.name(), List.of()));
    if (!plan.tables().links().isEmpty()) {
      writers.write(
          sql.orphans(plan.tables()), TableName.orphans(plan.project()), Integrity.ORPHAN_KEY);
    }
  }
}
