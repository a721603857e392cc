package dev.refinery.sql.calcite;

import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Subquery;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Comparisons;
import java.util.List;
import java.util.Map;

/**
 * Writes {@code value sign ANY (rows)}, which IN and ALL come down to, with EXISTS and scalar
 * subqueries. It is true where a row compares so, else unknown where one may, else false.
 */
record Quantified(Column.Ids ids, List<Expr> value, String sign, Relation rows) {
  Expr condition() {
    Expr test = ExprBinder.compare(value, sign, rows.columns());
    if (value.size() > 1 || rows.columns().size() > 1) {
      return unlessUnknown(
          Subquery.exists(rows.where(test)), Subquery.exists(rows.where(Conditions.isNull(test))));
    }
    // Each part is a lookup or one aggregate, so no row is compared with all the others.
    Expr hit =
        switch (sign) {
          case "=" -> Subquery.exists(rows.where(test));
          case "<>" ->
              Conditions.or(beats("<", Aggregation.Own.MAX), beats(">", Aggregation.Own.MIN));
          default -> beats(sign, sign.startsWith("<") ? Aggregation.Own.MAX : Aggregation.Own.MIN);
        };
    return unlessUnknown(
        hit,
        Conditions.or(
            Subquery.exists(rows.where(Conditions.isNull(rows.columns().get(0)))),
            Conditions.and(Conditions.isNull(value.get(0)), Subquery.exists(rows))));
  }

  private Expr beats(String by, Aggregation extreme) {
    Column column = rows.columns().get(0);
    Relation aggregate =
        new Relation.Aggregate(
            rows,
            Map.of(),
            Map.of(ids.next(column.type()), AggregateCall.of(extreme, column.type(), column)));
    return Call.of(
        "IS TRUE",
        Types.BOOLEAN,
        Comparisons.compare(value.get(0), by, Subquery.scalar(aggregate)));
  }

  private static Expr unlessUnknown(Expr hit, Expr unknown) {
    return Conditions.or(hit, Conditions.and(unknown, Literal.UNKNOWN));
  }
}
