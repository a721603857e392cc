package dev.refinery.sql.frontend;

import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.types.logical.RowType;

/**
 * What Refinery takes from Flink's planner. A bare name in SQL is looked up in {@code namespace}.
 */
public interface Frontend {
  /** A query's rows, and its columns as SQL names and types them. */
  record Bound(Selection selection, RowType columns) {}

  /** Throws what keeps the text from being one query. */
  Outline outline(String sql);

  /** The columns of a query. Throws its first mistake. */
  RowType validate(String sql, String namespace, Collection<SqlTable> tables);

  Bound bind(String sql, String namespace, Collection<SqlTable> tables, Column.Ids ids);

  /** A plan that {@code BatchRewrites} has prepared, as a query for Flink's batch operators. */
  QueryOperation inBatch(
      Selection plan, List<String> names, Function<Relation.Scan, QueryOperation> scans);

  static Frontend of(Planner planner) {
    try {
      return PlannerSideLoader.beside(planner.getClass().getClassLoader())
          .loadClass(PlannerSideLoader.PACKAGE + "CalciteFrontend")
          .asSubclass(Frontend.class)
          .getConstructor(Planner.class)
          .newInstance(planner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
