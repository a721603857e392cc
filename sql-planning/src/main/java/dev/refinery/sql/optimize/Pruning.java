package dev.refinery.sql.optimize;

import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Subquery;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drops the columns that nothing uses. */
final class Pruning {
  private final boolean settlesTies;

  /** If it {@code settlesTies}, it breaks each order's by the columns that are left, ascending. */
  Pruning(boolean settlesTies) {
    this.settlesTies = settlesTies;
  }

  /** With exactly those of its columns that are wanted. */
  Relation keep(Relation relation, Collection<Column> wanted) {
    Set<Column> needed = Set.copyOf(wanted);
    Relation pruned = prune(relation, needed);
    List<Column> kept = pruned.columns().stream().filter(needed::contains).toList();
    return kept.equals(pruned.columns()) ? pruned : pruned.select(kept);
  }

  private Relation prune(Relation relation, Set<Column> needed) {
    if (relation instanceof Relation.Scan scan) {
      Map<Column, String> names = Maps.filterKeys(scan.names(), needed::contains);
      // Rows cannot be read without any column.
      return new Relation.Scan(
          scan.namespace(),
          scan.table(),
          names.isEmpty()
              ? Map.ofEntries(
                  scan.names().entrySet().stream()
                      .min(Comparator.comparing(each -> each.getKey().type().getChildren().size()))
                      .orElseThrow())
              : names,
          scan.guarantees());
    } else if (relation instanceof Relation.Union union) {
      return union(union, needed);
    } else if (relation instanceof Relation.Window window
        && window.limit() == Relation.Window.UNLIMITED
        && Collections.disjoint(window.calls().keySet(), needed)) {
      return prune(window.input(), needed);
    }
    Relation node = withoutUnused(relation, needed).mapExprs(this::inSubqueries);
    Set<Column> below = new HashSet<>();
    node.exprs().forEach(expr -> below.addAll(expr.uses()));
    if (!(node instanceof Relation.Project || node instanceof Relation.Aggregate)) {
      below.addAll(needed);
    }
    if (node instanceof Relation.Join join) {
      Relation right = keep(join.right(), below);
      below.addAll(right.outerColumns());
      return new Relation.Join(join.type(), keep(join.left(), below), right, join.condition());
    }
    Relation pruned = node.mapInputs(input -> keep(input, below));
    return settlesTies ? withTies(pruned) : pruned;
  }

  private static Relation withoutUnused(Relation relation, Set<Column> needed) {
    if (relation instanceof Relation.Project project) {
      return new Relation.Project(
          project.input(), Maps.filterKeys(project.values(), needed::contains));
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return new Relation.Aggregate(
          aggregate.input(),
          aggregate.keys(),
          Maps.filterKeys(aggregate.calls(), needed::contains));
    } else if (relation instanceof Relation.Window window) {
      Column limited =
          window.limit() == Relation.Window.UNLIMITED
              ? null
              : window.calls().keySet().iterator().next();
      return window.with(
          window.input(),
          Maps.filterKeys(
              window.calls(), column -> needed.contains(column) || column.equals(limited)));
    }
    return relation;
  }

  private Relation union(Relation.Union union, Set<Column> needed) {
    int[] kept =
        IntStream.range(0, union.columns().size())
            .filter(i -> needed.contains(union.columns().get(i)))
            .toArray();
    Function<Relation, List<Column>> chosen =
        relation -> Arrays.stream(kept).mapToObj(relation.columns()::get).toList();
    return new Relation.Union(
        union.parts().stream()
            .map(part -> keep(part, chosen.apply(part)).select(chosen.apply(part)))
            .toList(),
        chosen.apply(union));
  }

  private Expr inSubqueries(Expr expr) {
    return expr instanceof Subquery subquery
        ? new Subquery(
            subquery.exists(),
            keep(subquery.query(), subquery.exists() ? List.of() : subquery.query().columns()))
        : expr.map(this::inSubqueries);
  }

  private static Relation withTies(Relation relation) {
    if (relation instanceof Relation.Window window) {
      List<SortField> ties = others(window.input().columns(), window.partition(), window.order());
      return new Relation.Window(
          window.input(), window.partition(), window.order(), ties, window.calls(), window.limit());
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return new Relation.Aggregate(
          aggregate.input(),
          aggregate.keys(),
          Maps.transformValues(
              aggregate.calls(),
              call -> {
                // Of equal values, DISTINCT keeps any row, so only the value can place it.
                List<? extends Expr> breakers =
                    call.distinct() || call.order().isEmpty()
                        ? call.args().stream().limit(1).toList()
                        : aggregate.input().columns();
                return call.dependsOnOrder()
                    ? call.orderedBy(
                        Stream.concat(
                                call.order().stream(),
                                others(breakers, aggregate.keys().values(), call.order()).stream())
                            .toList())
                    : call;
              }));
    }
    return relation;
  }

  private static List<SortField> others(
      List<? extends Expr> values, Collection<Expr> constant, List<SortField> order) {
    return values.stream()
        .filter(
            value ->
                !constant.contains(value)
                    && order.stream().noneMatch(field -> field.value().equals(value)))
        .map(SortField::ascending)
        .toList();
  }
}
