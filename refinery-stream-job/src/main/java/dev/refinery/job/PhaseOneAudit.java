package dev.refinery.job;

import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Rejects;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.runtime.write.AppendWriter;
import dev.refinery.runtime.write.JobWriters;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;

/**
 * Writes phase 1's rejects and orphans. A record's reject is for ever, so the intake appends it.
 * But a derived table's must go when its row is corrected, so with such rules one writer keeps all.
 */
final class PhaseOneAudit {
  private final PhaseOnePlan plan;
  private final JobWriters writers;
  private final TargetTable rejectsTable;
  private final List<DataStream<RowData>> rejects = new ArrayList<>();

  PhaseOneAudit(PhaseOnePlan plan, JobPlan job, JobWriters writers) {
    this.plan = plan;
    this.writers = writers;
    rejectsTable = job.target(TableName.rejects(plan.project()));
  }

  static List<TargetTable> targets(PhaseOnePlan plan, Lake lake) {
    TableName rejects = TableName.rejects(plan.project());
    Layout layout = new Layout(Rejects.COLUMNS, List.of(), SourcePlan.definitions(plan.sources()));
    List<TargetTable> targets = new ArrayList<>();
    targets.add(
        plan.tables().ruled().isEmpty()
            ? TargetTable.appended(lake, rejects, layout)
            : TargetTable.indexed(lake, rejects, layout, false));
    TableName orphans = TableName.orphans(plan.project());
    Layout columns = Layout.unpartitioned(Integrity.ORPHAN_COLUMNS);
    lake.ensure(orphans, columns);
    TargetTable.onceUsed(lake, orphans, columns, !plan.tables().links().isEmpty())
        .ifPresent(targets::add);
    return targets;
  }

  void addIngest(SingleOutputStreamOperator<RowData> ingest) {
    if (rejectsTable.indexed()) {
      rejects.add(ingest.getSideOutput(Rejects.OUTPUT));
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
