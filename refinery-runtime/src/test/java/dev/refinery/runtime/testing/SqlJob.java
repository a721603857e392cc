package dev.refinery.runtime.testing;

import dev.refinery.lake.TableName;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.sql.PlanWiring;
import dev.refinery.runtime.sql.Projection;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import java.time.InstantSource;
import org.apache.flink.table.types.logical.RowType;

/** One plan, over inputs that a test feeds under their tables' names. */
public final class SqlJob {
  private SqlJob() {}

  /** Every table has these columns. */
  public static StreamingSql sql(Dataflow dataflow, RowType columns) {
    return new StreamingSql(
        dataflow,
        "shop",
        (table, read) -> Projection.of(HarnessJob.input(dataflow, table, columns), read),
        InstantSource.system());
  }

  public static HarnessJob.Wiring wiring(Relation plan, RowType columns) {
    return dataflow ->
        new PlanWiring(new TableName("shop", "result"), sql(dataflow, columns))
            .changelog(plan, Types.row(plan.columns()));
  }
}
