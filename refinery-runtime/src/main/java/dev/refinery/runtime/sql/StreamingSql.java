package dev.refinery.runtime.sql;

import com.google.common.base.Suppliers;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.integrity.StreamSteps;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.FixedColumns;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;

/** Adds planned tables' SQL to a streaming job. */
public final class StreamingSql implements PlanWiring.Job {
  private final Dataflow dataflow;
  private final String namespace;
  private final Changelogs tables;
  private final Integrity<Flow> integrity;
  private final Supplier<Flow> today;

  /** {@code namespace} is that of the job's own tables. */
  public StreamingSql(Dataflow dataflow, String namespace, Changelogs tables, InstantSource clock) {
    this.dataflow = dataflow;
    this.namespace = namespace;
    this.tables = tables;
    integrity = new Integrity<>(new StreamSteps(namespace, tables::read));
    today =
        Suppliers.memoize(
            () -> dataflow.start(new CurrentDate(clock), "date", RowType.of(Types.DATE)));
  }

  @Override
  public Dataflow dataflow() {
    return dataflow;
  }

  /** Without the fields that structs have gained since the reader's columns were fixed. */
  @Override
  public Flow scan(Relation.Scan scan) {
    Flow rows = tables.read(scan.table(), scan.type().getFieldNames());
    return rows.reshape(FixedColumns.common(rows.columns(), scan.type()));
  }

  @Override
  public Flow today() {
    return today.get();
  }

  /** The table's changelog, before netting. */
  public Flow run(TablePlan table) {
    return integrity.admit(
        table,
        new PlanWiring(new TableName(namespace, table.name()), this)
            .changelog(table.query(), table.columns()));
  }

  /** The changelog of what is said of the rows that fail a table's rules, once it has been run. */
  public Flow rejects(TablePlan table) {
    return integrity.rejects(table);
  }

  /** The changelog of the orphans of some links, once all their tables can be read. */
  public Flow orphans(List<Link> links) {
    return integrity.orphans(links);
  }
}
