package dev.refinery.sql.optimize;

import com.google.common.collect.ImmutableMap;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import dev.refinery.sql.algebra.Subquery;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.text.Inexact;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns subqueries and lateral joins into plain joins, the innermost first. */
final class Unnesting {
  private final Column.Ids ids;

  Unnesting(Column.Ids ids) {
    this.ids = ids;
  }

  Relation apply(Relation relation) {
    Relation node = relation.mapInputs(this::apply);
    if (node instanceof Relation.Filter filter) {
      return filter(filter.input(), filter.condition());
    } else if (node instanceof Relation.Join join) {
      return join(join);
    } else if (node.exprs().stream().noneMatch(Unnesting::hasSubquery)) {
      return node;
    }
    Widening input = new Widening(node.inputs().get(0));
    return node.mapExprs(input::without).mapInputs(unused -> input.rows);
  }

  private static boolean hasSubquery(Expr expr) {
    return expr.parts().anyMatch(Subquery.class::isInstance);
  }

  private Relation filter(Relation input, Expr condition) {
    List<Expr> conjuncts = Conditions.conjuncts(Conditions.asFilter(condition));
    Widening rows =
        new Widening(
            input.where(
                Conditions.and(conjuncts.stream().filter(each -> !hasSubquery(each)).toList())));
    for (Expr conjunct : conjuncts) {
      boolean negated = conjunct.is("NOT");
      if ((negated ? ((Call) conjunct).arg(0) : conjunct) instanceof Subquery subquery
          && subquery.exists()) {
        rows.join(negated ? JoinType.ANTI : JoinType.SEMI, apply(subquery.query()));
      } else if (hasSubquery(conjunct)) {
        Expr plain = rows.without(conjunct);
        rows.rows = rows.rows.where(plain);
      }
    }
    return rows.rows;
  }

  private Relation join(Relation.Join join) {
    Expr condition = Conditions.asFilter(join.condition());
    if (!hasSubquery(condition)) {
      return new Decorrelation(ids, join.left(), join.right()).join(join.type(), condition);
    } else if (join.type() == JoinType.INNER) {
      return filter(
          new Decorrelation(ids, join.left(), join.right()).join(JoinType.INNER, Literal.TRUE),
          condition);
    }
    Widening left = new Widening(join.left());
    Widening right = new Widening(join.right());
    Expr plain = bySide(condition, left, right);
    if (!hasSubquery(plain)) {
      return new Decorrelation(ids, left.rows, right.rows).join(join.type(), plain);
    } else if (join.type() == JoinType.FULL) {
      throw new Inexact(
          "a subquery in the ON of its FULL JOIN names both sides. Write a LEFT JOIN, and add the"
              + " right's other rows with UNION ALL.",
          "FULL");
    }
    return new Decorrelation(ids, left.rows, filter(right.rows, plain))
        .join(join.type(), Literal.TRUE);
  }

  private static Expr bySide(Expr expr, Widening left, Widening right) {
    if (!(expr instanceof Subquery)) {
      return expr.map(part -> bySide(part, left, right));
    } else if (!expr.usesAny(left.rows.columns())) {
      return right.without(expr);
    }
    return expr.usesAny(right.rows.columns()) ? expr : left.without(expr);
  }

  /** Rows that gain a column for each subquery. */
  private final class Widening {
    private final Map<Subquery, Expr> joined = new HashMap<>();
    private Relation rows;

    Widening(Relation rows) {
      this.rows = rows;
    }

    void join(JoinType type, Relation right) {
      rows = new Decorrelation(ids, rows, right).join(type, Literal.TRUE);
    }

    Expr without(Expr expr) {
      if (!(expr instanceof Subquery subquery)) {
        return expr.map(this::without);
      }
      return joined.computeIfAbsent(
          subquery,
          unused ->
              subquery.exists()
                  ? exists(apply(subquery.query()))
                  : scalar(apply(subquery.query().select(subquery.query().columns()))));
    }

    private Expr exists(Relation query) {
      Column marker = ids.next(Types.BOOLEAN);
      join(JoinType.LEFT, new Relation.Aggregate(query, Map.of(marker, Literal.TRUE), Map.of()));
      return Conditions.isNotNull(marker);
    }

    private Expr scalar(Relation query) {
      Column own = query.columns().get(0);
      if (!RowFacts.hasExactlyOneRow(query) && !RowFacts.isUniqueIn(query, List.of())) {
        Column count = ids.next(Types.BIGINT);
        Column any = ids.next(own.type());
        Map<Column, AggregateCall> calls =
            ImmutableMap.of(
                count,
                AggregateCall.COUNT_ALL,
                any,
                AggregateCall.of(Aggregation.Own.MIN, own.type(), own));
        return valueOf(
            Call.of("ONLY_ROW", own.type(), count, any),
            new Relation.Aggregate(query, Map.of(), calls));
      } else if (Collections.disjoint(query.outerColumns(), rows.columns())) {
        // The same subquery may stand elsewhere too, so its own column stays hidden.
        Column value = ids.next(own.type());
        join(
            RowFacts.hasExactlyOneRow(query) ? JoinType.INNER : JoinType.LEFT,
            new Relation.Project(query, Map.of(value, own)));
        return value;
      }
      return valueOf(own, query);
    }

    /**
     * An aggregate of no rows is worked out after the join, which then needs only the groups that
     * exist.
     */
    private Expr valueOf(Expr value, Relation query) {
      if (query instanceof Relation.Project project && RowFacts.hasExactlyOneRow(query)) {
        return valueOf(value.replace(project.values()), project.input());
      }
      if (!(query instanceof Relation.Aggregate aggregate
          && aggregate.keys().isEmpty()
          && Decorrelation.isNullOrZeroOverNoRows(aggregate))) {
        Column result = ids.next(value.type());
        join(JoinType.LEFT, new Relation.Project(query, Map.of(result, value)));
        return result;
      }
      Map<Column, AggregateCall> calls = new LinkedHashMap<>();
      Map<Column, Expr> results = new HashMap<>();
      aggregate
          .calls()
          .forEach(
              (column, call) -> {
                Column fresh = ids.next(column.type());
                calls.put(fresh, call);
                results.put(column, Decorrelation.orOverNoRows(fresh, call));
              });
      boolean correlated = !Collections.disjoint(query.outerColumns(), rows.columns());
      join(
          correlated ? JoinType.LEFT : JoinType.INNER,
          new Relation.Aggregate(
              aggregate.input(),
              correlated ? Map.of(ids.next(Types.BOOLEAN), Literal.TRUE) : Map.of(),
              calls));
      return value.replace(results);
    }
  }
}
