package dev.refinery.sql.algebra;

import org.apache.flink.table.types.logical.LogicalType;

/**
 * A value of a relation's rows. It is known by its id, not by a position, so that expressions stay
 * as they are when relations move. In a subquery, it may be a column of the outer query.
 *
 * @param label its name in messages, if it has one
 */
public record Column(int id, LogicalType type, String label) implements Expr {
  /** Numbers the columns of one query. */
  public static final class Ids {
    private int last;

    /** For more columns of a plan. */
    public static Ids after(Relation plan) {
      Ids ids = new Ids();
      ids.last =
          plan.nodes()
              .flatMap(node -> node.columns().stream())
              .mapToInt(Column::id)
              .max()
              .orElse(0);
      return ids;
    }

    public Column next(LogicalType type) {
      return next(type, "");
    }

    public Column next(LogicalType type, String label) {
      return new Column(++last, Types.inRow(Types.plain(type)), label);
    }

    /** A new column for a value. */
    public Column of(Expr value) {
      return next(value.type(), value instanceof Column column ? column.label : "");
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Column column && column.id == id;
  }

  @Override
  public int hashCode() {
    return id;
  }
}
