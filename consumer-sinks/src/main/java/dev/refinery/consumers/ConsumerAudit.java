package dev.refinery.consumers;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.commit.JobPlan;
import dev.refinery.lake.commit.Report;
import dev.refinery.lake.write.NettingWriter;
import dev.refinery.lake.write.Target;
import dev.refinery.model.DerivedTable;
import dev.refinery.sql.StreamingSql;
import dev.refinery.sql.integrity.Integrity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/**
 * A consumer's rejects and orphans. They are tables of its own, so it never contends with phase 1.
 */
record ConsumerAudit(ConsumerPlan plan) {

  List<Target> targets(Lake lake) {
    List<DerivedTable> tables = plan.consumer().tables();
    return Stream.of(
            Target.onceUsed(
                lake,
                plan.rejects(),
                Layout.unpartitioned(Integrity.REJECT_COLUMNS),
                tables.stream().anyMatch(table -> !table.rules().isEmpty())),
            Target.onceUsed(
                lake,
                plan.orphans(),
                Layout.unpartitioned(Integrity.ORPHAN_COLUMNS),
                tables.stream().anyMatch(table -> !table.references().isEmpty())))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Call it once every table has been given to {@code sql}. */
  List<DataStream<Report>> reports(StreamingSql sql, JobPlan job) {
    List<DataStream<Report>> reports = new ArrayList<>();
    plan.tables().ruled().stream()
        .map(sql::rejects)
        .reduce((a, b) -> a.union(b))
        .ifPresent(rejects -> reports.add(write(rejects, job, plan.rejects(), List.of())));
    if (!plan.tables().links().isEmpty()) {
      reports.add(write(sql.orphans(plan.tables()), job, plan.orphans(), Integrity.ORPHAN_KEY));
    }
    return reports;
  }

  private static DataStream<Report> write(
      DataStream<RowData> changes, JobPlan job, TableName table, List<String> key) {
    return NettingWriter.attach(changes, job.target(table), key, job.follow())
        .getSideOutput(Report.TAG);
  }
}
