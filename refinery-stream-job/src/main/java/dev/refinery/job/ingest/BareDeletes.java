package dev.refinery.job.ingest;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.plan.SourcePlan;
import dev.refinery.sql.session.RowCheck;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;

/**
 * Tells the deletes that have no place in their key's order, and so act as tombstones. In that
 * order, they would lose to the very row that they delete.
 */
final class BareDeletes {
  /** What Debezium puts in a delete for a column that cannot be null, and was not logged. */
  private static final List<Object> ZEROS = List.of(0, 0L, TimestampData.fromEpochMillis(0));

  private final SourcePlan plan;
  private final RowCheck deletes;
  private final RowData.FieldGetter orderBy;

  BareDeletes(SourcePlan plan) {
    this.plan = plan;
    deletes = requireNonNull(plan.deleteWhen());
    orderBy = plan.orderBy();
  }

  boolean includes(RowData row, List<String> unavailable) {
    Object order = orderBy.getFieldOrNull(row);
    boolean unordered =
        plan.source().deletesByMark()
            ? order == null || ZEROS.contains(order)
            : order == null && plan.source().orderBy() != null;
    return unordered && !deletes.readsAny(unavailable) && plan.meetsDeleteWhen(row);
  }
}
