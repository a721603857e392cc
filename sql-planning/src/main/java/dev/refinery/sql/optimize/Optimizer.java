package dev.refinery.sql.optimize;

import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Relation;
import java.util.List;

/** The steps from a bound query to its plan. */
public final class Optimizer {
  private Optimizer() {}

  /**
   * A relation with the query's columns, and no subquery. Joins, aggregates and windows in it take
   * only columns and constants as their keys and arguments.
   */
  public static Relation plan(Relation query, Column.Ids ids) {
    List<Column> columns = query.columns();
    // Ties are settled first, so that no later step can change which row wins.
    Relation plan = new Pruning(true).keep(query, columns);
    plan = new Unnesting(ids).apply(plan);
    plan = Pushdown.apply(plan);
    plan = WindowRewrites.apply(new Pruning(false).keep(plan, columns), ids);
    plan = new Operands(ids).apply(plan);
    return Projections.merge(new Pruning(false).keep(plan, columns).select(columns));
  }
}
