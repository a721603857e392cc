package dev.refinery.runtime.sql;

import dev.refinery.runtime.flow.Barrier;
import dev.refinery.runtime.flow.Step;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;

/** Emits the rows of VALUES, once in the life of its state. */
final class Constants extends Step {
  private static final long serialVersionUID = 1L;

  private final List<List<Literal>> rows;
  private transient boolean due;

  Constants(Relation.Values values) {
    rows = values.rows();
  }

  @Override
  protected void open() {
    due = context.isNew() && context.isFirstSubtask();
  }

  /** Rows that come before the other inputs are seldom joined twice. */
  @Override
  protected void tick() {
    if (due) {
      due = false;
      rows.forEach(
          row -> context.emit(GenericRowData.of(row.stream().map(Literal::value).toArray())));
    }
  }

  @Override
  protected void barrier(Barrier barrier) {
    tick();
  }
}
