package dev.refinery.sql.algebra;

import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Whether a query has rows, or else the value of its one column in its one row. Every other kind is
 * written with these two, and a finished plan has none.
 */
public record Subquery(boolean exists, Relation query) implements Expr {
  public static Subquery exists(Relation query) {
    return new Subquery(true, query);
  }

  public static Subquery scalar(Relation query) {
    return new Subquery(false, query);
  }

  @Override
  public LogicalType type() {
    return exists ? Types.BOOLEAN : query.columns().get(0).type();
  }

  @Override
  public Expr map(UnaryOperator<Expr> mapper) {
    return new Subquery(exists, query.mapAll(mapper));
  }
}
