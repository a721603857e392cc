package dev.refinery.sql.optimize;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Orders inner joins. It joins first where a key is looked up, as that adds no rows, then on any
 * equality, and last without one. Within each kind, it keeps to the order of FROM.
 */
final class JoinOrder {
  private enum Link {
    BY_KEY,
    BY_EQUALITY,
    BY_CONDITION,
    NONE
  }

  private record Part(Relation rows, Set<Column> columns) {
    Part(Relation rows) {
      this(rows, Set.copyOf(rows.columns()));
    }
  }

  private final List<Relation> inputs = new ArrayList<>();
  private final List<Expr> waiting = new ArrayList<>();

  JoinOrder(Relation.Join join, List<Expr> conditions) {
    flatten(join);
    waiting.addAll(conditions);
  }

  private void flatten(Relation relation) {
    if (relation instanceof Relation.Join join && join.type() == JoinType.INNER) {
      flatten(join.left());
      flatten(join.right());
      waiting.addAll(Conditions.conjuncts(join.condition()));
    } else if (relation instanceof Relation.Filter filter) {
      flatten(filter.input());
      waiting.addAll(Conditions.conjuncts(Conditions.asFilter(filter.condition())));
    } else if (relation instanceof Relation.Project project
        && project.input() instanceof Relation.Join
        && project.values().entrySet().stream()
            .allMatch(each -> each.getKey().equals(each.getValue()))) {
      flatten(project.input());
    } else {
      inputs.add(relation);
    }
  }

  Relation best() {
    List<Part> parts = new ArrayList<>();
    for (Relation input : inputs) {
      parts.add(new Part(Pushdown.push(input, take(Set.copyOf(input.columns())))));
    }
    while (parts.size() > 1) {
      int first = 0;
      int second = 1;
      Link best = Link.NONE;
      for (int i = 0; i < parts.size() && best != Link.BY_KEY; i++) {
        for (int j = i + 1; j < parts.size(); j++) {
          Link link = link(parts.get(i), parts.get(j));
          if (link.compareTo(best) < 0) {
            best = link;
            first = i;
            second = j;
          }
        }
      }
      parts.set(first, join(parts.get(first), parts.remove(second)));
    }
    return parts.get(0).rows.where(Conditions.and(waiting));
  }

  private Link link(Part one, Part other) {
    List<Equality> equalities = Equality.in(waiting, one.columns, other.columns);
    if (!equalities.isEmpty()) {
      return RowFacts.isUniqueIn(other.rows, Lists.transform(equalities, Equality::right))
              || RowFacts.isUniqueIn(one.rows, Lists.transform(equalities, Equality::left))
          ? Link.BY_KEY
          : Link.BY_EQUALITY;
    }
    Set<Column> both = Sets.union(one.columns, other.columns);
    return waiting.stream().anyMatch(each -> each.usesOnly(both)) ? Link.BY_CONDITION : Link.NONE;
  }

  /** Without a key, every subtask gets the right input, which should be the smaller. */
  private Part join(Part one, Part other) {
    boolean swaps =
        Equality.in(waiting, one.columns, other.columns).isEmpty()
            && isSmall(one.rows)
            && !isSmall(other.rows);
    Expr condition = Conditions.and(take(Sets.union(one.columns, other.columns)));
    return new Part(
        new Relation.Join(
            JoinType.INNER,
            swaps ? other.rows : one.rows,
            swaps ? one.rows : other.rows,
            condition));
  }

  private static boolean isSmall(Relation relation) {
    return RowFacts.isUniqueIn(relation, List.of())
        || relation.nodes().noneMatch(Relation.Scan.class::isInstance);
  }

  /** The conditions that these columns are enough for. */
  private List<Expr> take(Set<Column> columns) {
    List<Expr> taken =
        waiting.stream()
            .filter(each -> each.usesOnly(columns) && Pushdown.isRepeatable(each))
            .toList();
    waiting.removeAll(taken);
    return taken;
  }
}
