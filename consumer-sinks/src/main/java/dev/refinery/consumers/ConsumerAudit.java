package dev.refinery.consumers;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.DerivedTable;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.runtime.write.JobWriters;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A consumer's rejects and orphans. They are tables of its own, so it never contends with phase 1.
 */
record ConsumerAudit(ConsumerPlan plan) {

  List<TargetTable> targets(Lake lake) {
    List<DerivedTable> tables = plan.consumer().tables();
    return Stream.of(
            TargetTable.onceUsed(
                lake,
                plan.rejects(),
                Layout.unpartitioned(Integrity.REJECT_COLUMNS),
                tables.stream().anyMatch(table -> !table.rules().isEmpty())),
            TargetTable.onceUsed(
                lake,
                plan.orphans(),
                Layout.unpartitioned(Integrity.ORPHAN_COLUMNS),
                tables.stream().anyMatch(table -> !table.references().isEmpty())))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Call it once every table has been given to {@code sql}. */
  void write(StreamingSql sql, JobWriters writers) {
    plan.tables().ruled().stream()
        .map(sql::rejects)
        .reduce((a, b) -> a.union(b))
        .ifPresent(rejects -> writers.write(rejects, plan.rejects(), List.of()));
    if (!plan.tables().links().isEmpty()) {
      writers.write(sql.orphans(plan.tables()), plan.orphans(), Integrity.ORPHAN_KEY);
    }
  }
}
