package dev.refinery.sql.optimize;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Scalars;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Joins a relation to one that uses its columns, by working the latter out once for all their
 * values. It follows Neumann and Kemper, "Unnesting Arbitrary Queries" (2015).
 */
final class Decorrelation {
  /** A relation for all outer values at once. {@code copies} are the columns that say for which. */
  private record Expanded(Relation rows, Map<Column, Column> copies) {}

  private final Column.Ids ids;
  private final Relation left;
  private final Relation right;
  private List<Column> outer;

  Decorrelation(Column.Ids ids, Relation left, Relation right) {
    this.ids = ids;
    this.left = left;
    this.right = right;
    outer = left.columns();
  }

  Relation join(JoinType type, Expr condition) {
    List<Expr> conjuncts = new ArrayList<>(Conditions.conjuncts(condition));
    Relation inner = isCorrelated(right) ? lift(right, conjuncts) : right;
    outer = outer.stream().filter(inner.outerColumns()::contains).toList();
    if (outer.isEmpty()) {
      return new Relation.Join(type, left, inner, Conditions.and(conjuncts));
    }
    Expanded expanded = expand(inner);
    expanded.copies.forEach(
        (column, copy) -> conjuncts.add(Conditions.compare(column, Conditions.SAME, copy)));
    return new Relation.Join(type, left, expanded.rows, Conditions.and(conjuncts));
  }

  private boolean isCorrelated(Relation relation) {
    return !Collections.disjoint(relation.outerColumns(), outer);
  }

  /**
   * Moves the correlated conditions at a relation's top into the join's, which is often all it
   * takes.
   */
  private Relation lift(Relation relation, List<Expr> lifted) {
    if (relation instanceof Relation.Filter filter) {
      Relation input = lift(filter.input(), lifted);
      List<Expr> own = new ArrayList<>();
      Conditions.conjuncts(filter.condition())
          .forEach(each -> (each.usesAny(outer) ? lifted : own).add(each));
      return input.where(Conditions.and(own));
    } else if (relation instanceof Relation.Project project) {
      List<Expr> below = new ArrayList<>();
      Relation input = lift(project.input(), below);
      Map<Column, Expr> values = new LinkedHashMap<>(project.values());
      Map<Column, Column> shown = new HashMap<>();
      for (Column column : input.columns()) {
        if (below.stream().anyMatch(each -> each.uses().contains(column))) {
          values.put(shown.computeIfAbsent(column, unused -> ids.next(column.type())), column);
        }
      }
      // Without its condition, an expression could meet a row on which it fails.
      if (!project.exprs().stream()
          .allMatch(
              value ->
                  value instanceof Literal || (value instanceof Column && !value.usesAny(outer)))) {
        return relation;
      }
      below.forEach(each -> lifted.add(each.replace(shown)));
      return new Relation.Project(input, values);
    } else if (relation instanceof Relation.Join join
        && join.type() != JoinType.FULL
        && Collections.disjoint(join.right().outerColumns(), outer)) {
      return new Relation.Join(
          join.type(), lift(join.left(), lifted), join.right(), join.condition());
    }
    return relation;
  }

  private Expanded expand(Relation relation) {
    if (!isCorrelated(relation)) {
      Expanded domain = domain();
      return new Expanded(
          new Relation.Join(JoinType.INNER, relation, domain.rows, Literal.TRUE), domain.copies);
    } else if (relation instanceof Relation.Join join) {
      return expandJoin(join);
    } else if (relation instanceof Relation.Union union) {
      return expandUnion(union);
    }
    Relation below = relation.inputs().get(0);
    Expanded input =
        relation instanceof Relation.Filter filter
            ? equated(filter).orElseGet(() -> expand(below))
            : expand(below);
    Relation node = relation.map(unused -> input.rows, expr -> expr.replace(input.copies));
    if (node instanceof Relation.Project project) {
      Map<Column, Expr> values = new LinkedHashMap<>(project.values());
      input.copies.values().forEach(copy -> values.put(copy, copy));
      return new Expanded(new Relation.Project(input.rows, values), input.copies);
    } else if (node instanceof Relation.Window window) {
      List<Expr> partition =
          ImmutableList.<Expr>builder()
              .addAll(input.copies.values())
              .addAll(window.partition())
              .build();
      return new Expanded(
          new Relation.Window(
              input.rows, partition, window.order(), window.ties(), window.calls(), window.limit()),
          input.copies);
    }
    return node instanceof Relation.Aggregate aggregate
        ? expandAggregate(aggregate, input.copies)
        : new Expanded(node, input.copies);
  }

  /** Each combination of the outer values, once. */
  private Expanded domain() {
    Map<Column, Column> copies = freshCopies();
    Map<Column, Expr> keys = new LinkedHashMap<>();
    copies.forEach((column, copy) -> keys.put(copy, column));
    return new Expanded(new Relation.Aggregate(beforeSubqueries(left), keys, Map.of()), copies);
  }

  /** More values than needed do no harm, and the plan would otherwise double with each subquery. */
  private Relation beforeSubqueries(Relation rows) {
    Relation below = rows instanceof Relation.Filter filter ? filter.input() : rows;
    return below instanceof Relation.Join join
            && join.left().columns().containsAll(outer)
            && (join.type() == JoinType.INNER
                ? RowFacts.hasExactlyOneRow(join.right())
                : join.type() != JoinType.FULL)
        ? beforeSubqueries(join.left())
        : rows;
  }

  private Map<Column, Column> freshCopies() {
    return Maps.toMap(outer, column -> ids.next(column.type()));
  }

  /** Where a filter says that each outer value equals an inner one, that can stand for it. */
  private Optional<Expanded> equated(Relation.Filter filter) {
    if (isCorrelated(filter.input())) {
      return Optional.empty();
    }
    Map<Column, Column> copies = freshCopies();
    Map<Column, Expr> values = new LinkedHashMap<>();
    for (Equality equality :
        Equality.in(
            Conditions.conjuncts(filter.condition()),
            Set.copyOf(outer),
            Set.copyOf(filter.input().columns()))) {
      if (equality.left() instanceof Column column && !equality.nullsMatch()) {
        values.putIfAbsent(copies.get(column), Scalars.tryCast(equality.right(), column.type()));
      }
    }
    return values.size() < outer.size()
        ? Optional.empty()
        : Optional.of(new Expanded(filter.input().extend(values), copies));
  }

  private Expanded expandAggregate(Relation.Aggregate aggregate, Map<Column, Column> below) {
    if (aggregate.keys().isEmpty()) {
      // It has a row for each outer value, even without input, so each gets a row that no call
      // counts.
      Expanded domain = domain();
      Column real = ids.next(Types.BOOLEAN);
      Relation padded =
          new Relation.Join(
              JoinType.LEFT,
              domain.rows,
              aggregate.input().extend(Map.of(real, Literal.TRUE)),
              same(domain.copies, below));
      return grouped(
          new Relation.Aggregate(
              padded, Map.of(), Maps.transformValues(aggregate.calls(), call -> call.where(real))),
          domain.copies);
    }
    return grouped(aggregate, below);
  }

  private Expanded grouped(Relation.Aggregate aggregate, Map<Column, Column> below) {
    Map<Column, Column> copies = freshCopies();
    Map<Column, Expr> keys = new LinkedHashMap<>();
    copies.forEach((column, copy) -> keys.put(copy, requireNonNull(below.get(column))));
    keys.putAll(aggregate.keys());
    return new Expanded(new Relation.Aggregate(aggregate.input(), keys, aggregate.calls()), copies);
  }

  private Expanded expandUnion(Relation.Union union) {
    Map<Column, Column> copies = freshCopies();
    List<Relation> parts = new ArrayList<>();
    for (Relation part : union.parts()) {
      Expanded expanded = expand(part);
      parts.add(expanded.rows.select(concat(part.columns(), expanded.copies)));
    }
    return new Expanded(new Relation.Union(parts, concat(union.columns(), copies)), copies);
  }

  private static List<Column> concat(List<Column> columns, Map<Column, Column> copies) {
    return Stream.concat(columns.stream(), copies.values().stream()).toList();
  }

  private Expanded expandJoin(Relation.Join join) {
    if (join.type() == JoinType.INNER && !isCorrelated(join.left()) && isCorrelated(join.right())) {
      return expandJoin(
          new Relation.Join(JoinType.INNER, join.right(), join.left(), join.condition()));
    }
    Expanded one = expand(join.left());
    Expr condition = join.condition().replace(one.copies);
    if (join.type() != JoinType.FULL && !isCorrelated(join.right())) {
      return new Expanded(
          new Relation.Join(join.type(), one.rows, join.right(), condition), one.copies);
    }
    Expanded other = expand(join.right());
    Relation joined =
        new Relation.Join(
            join.type(),
            one.rows,
            other.rows,
            Conditions.and(same(one.copies, other.copies), condition));
    if (join.type() != JoinType.FULL) {
      return new Expanded(joined, one.copies);
    }
    Map<Column, Column> copies = freshCopies();
    Map<Column, Expr> either = new LinkedHashMap<>();
    copies.forEach(
        (column, copy) ->
            either.put(
                copy,
                Call.of(
                    "COALESCE",
                    copy.type(),
                    column.replace(one.copies),
                    column.replace(other.copies))));
    return new Expanded(joined.extend(either), copies);
  }

  private Expr same(Map<Column, Column> one, Map<Column, Column> other) {
    return Conditions.and(
        Lists.transform(
            outer,
            column ->
                Conditions.compare(column.replace(one), Conditions.SAME, column.replace(other))));
  }

  /** Only a user's aggregate can be anything else. */
  static boolean isNullOrZeroOverNoRows(Relation.Aggregate aggregate) {
    return aggregate.calls().values().stream()
        .allMatch(call -> call.function() instanceof Aggregation.Own);
  }

  /** A call's result, where a null may mean that it had no group. */
  static Expr orOverNoRows(Column result, AggregateCall call) {
    return call.function() == Aggregation.Own.COUNT
        ? Call.of("COALESCE", Types.BIGINT, result, Literal.of(0))
        : result;
  }
}
