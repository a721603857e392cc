package dev.refinery.sql.algebra;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Works out what is certain of a relation's rows. */
public final class RowFacts {
  private static final int KEYS_MAX = 16;

  private RowFacts() {}

  /**
   * Whether, at a barrier, no two rows agree in these columns. With none: whether it has one row at
   * most.
   */
  public static boolean isUniqueIn(Relation relation, Collection<? extends Expr> columns) {
    return keys(relation).stream().anyMatch(columns::containsAll);
  }

  /** Whether it never has two equal rows, not even between barriers. */
  public static boolean isAlwaysDistinct(Relation relation) {
    return !routedBy(relation).isEmpty();
  }

  public static boolean hasExactlyOneRow(Relation relation) {
    return relation instanceof Relation.Today
        || (relation instanceof Relation.Values values && values.rows().size() == 1)
        || (relation instanceof Relation.Aggregate aggregate && aggregate.keys().isEmpty())
        || (relation instanceof Relation.Project project && hasExactlyOneRow(project.input()))
        || (relation instanceof Relation.Join join
            && join.type() == JoinType.INNER
            && join.condition().equals(Literal.TRUE)
            && hasExactlyOneRow(join.left())
            && hasExactlyOneRow(join.right()));
  }

  /** Whether no row of it is ever taken back. */
  public static boolean isAppendOnly(Relation relation) {
    return relation
        .nodes()
        .allMatch(
            node ->
                (node instanceof Relation.Scan scan && scan.guarantees().appendOnly())
                    || (node instanceof Relation.Join join && join.type() == JoinType.INNER)
                    || node instanceof Relation.Values
                    || node instanceof Relation.Filter
                    || node instanceof Relation.Project
                    || node instanceof Relation.Unnest
                    || node instanceof Relation.Union);
  }

  private static List<Set<Column>> routedBy(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      return find(scan, List.of(scan.guarantees().routedBy()));
    } else if (relation instanceof Relation.Project project) {
      return passedOn(routedBy(project.input()), project.values());
    }
    return relation instanceof Relation.Filter filter ? routedBy(filter.input()) : List.of();
  }

  private static List<Set<Column>> keys(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      return find(scan, scan.guarantees().keys());
    } else if (relation instanceof Relation.Filter filter) {
      return keys(filter.input());
    } else if (relation instanceof Relation.Project project) {
      return passedOn(keys(project.input()), project.values());
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return List.of(aggregate.keys().keySet());
    } else if (relation instanceof Relation.Window window) {
      return ofWindow(window);
    } else if (relation instanceof Relation.Join join) {
      return ofJoin(join);
    }
    return hasExactlyOneRow(relation) ? List.of(Set.of()) : List.of();
  }

  private static List<Set<Column>> find(Relation.Scan scan, List<List<String>> keys) {
    return keys.stream()
        .filter(key -> !key.isEmpty() && scan.names().values().containsAll(key))
        .map(key -> Set.copyOf(Maps.filterValues(scan.names(), key::contains).keySet()))
        .toList();
  }

  private static List<Set<Column>> passedOn(List<Set<Column>> keys, Map<Column, Expr> values) {
    Map<Expr, Column> outputs = new HashMap<>();
    values.forEach((column, value) -> outputs.putIfAbsent(value, column));
    return keys.stream()
        .filter(outputs.keySet()::containsAll)
        .map(key -> Set.copyOf(Maps.filterKeys(outputs, key::contains).values()))
        .toList();
  }

  private static List<Set<Column>> ofWindow(Relation.Window window) {
    List<Set<Column>> keys = new ArrayList<>(keys(window.input()));
    if (window.limit() == 1
        && window.calls().values().iterator().next().call().function() == Aggregation.Own.ROW_NUMBER
        && window.partition().stream().allMatch(Column.class::isInstance)) {
      keys.add(Set.copyOf(Lists.transform(window.partition(), Column.class::cast)));
    }
    return keys;
  }

  private static List<Set<Column>> ofJoin(Relation.Join join) {
    List<Set<Column>> left = keys(join.left());
    if (!join.type().yieldsPairs()) {
      return left;
    } else if (join.type() == JoinType.FULL) {
      return List.of();
    }
    List<Set<Column>> right = keys(join.right());
    List<Equality> equalities = Equality.in(join.condition(), join.left(), join.right());
    List<Set<Column>> keys = new ArrayList<>();
    if (right.stream().anyMatch(Lists.transform(equalities, Equality::right)::containsAll)) {
      keys.addAll(left);
    }
    if (join.type() == JoinType.INNER
        && left.stream().anyMatch(Lists.transform(equalities, Equality::left)::containsAll)) {
      keys.addAll(right);
    }
    if (keys.isEmpty()) {
      left.forEach(one -> right.forEach(other -> keys.add(Set.copyOf(Sets.union(one, other)))));
    }
    return keys.stream().limit(KEYS_MAX).toList();
  }
}
