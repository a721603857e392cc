package dev.refinery.sql.optimize;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.scalar.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Applies each condition as early as it can be. Conditions keep their order, as one may guard the
 * next.
 */
final class Pushdown {
  /**
   * A column that repeats a larger expression is not worked out twice, or a chain of them would
   * double with each link.
   */
  private static final int INLINED_PARTS_MAX = 200;

  private static final Set<String> NULL_FOR_NULL =
      Set.of(
          "=",
          "<>",
          "<",
          "<=",
          ">",
          ">=",
          "+",
          "-",
          "*",
          "/",
          "CAST",
          "TRY_CAST",
          "FIELD",
          "IN",
          "NOT");

  private Pushdown() {}

  static Relation apply(Relation relation) {
    return push(relation, List.of());
  }

  /** The relation's rows for which all conditions hold. */
  static Relation push(Relation relation, List<Expr> conditions) {
    if (relation instanceof Relation.Filter filter) {
      return push(
          filter.input(),
          concat(Conditions.conjuncts(Conditions.asFilter(filter.condition())), conditions));
    } else if (conditions.contains(Literal.FALSE)) {
      return apply(relation).where(Literal.FALSE);
    } else if (relation instanceof Relation.Join join) {
      return join(join, conditions);
    } else if (relation instanceof Relation.Union union) {
      return union(union, conditions);
    }
    Map<Column, Expr> known = knownBelow(relation);
    List<Expr> below = new ArrayList<>();
    List<Expr> above = new ArrayList<>();
    for (Expr condition : conditions) {
      Expr earlier = condition.replace(known);
      boolean moves =
          !known.isEmpty()
              && condition.usesOnly(known.keySet())
              && isRepeatable(earlier)
              && earlier.parts().count() <= condition.parts().count() + INLINED_PARTS_MAX;
      if (moves) {
        below.addAll(Conditions.conjuncts(Conditions.asFilter(folded(earlier))));
      } else {
        above.add(condition);
      }
    }
    Relation node = relation.mapInputs(input -> push(input, below));
    return (node instanceof Relation.Window window ? limited(window, above) : node)
        .where(Conditions.and(above));
  }

  private static Expr folded(Expr expr) {
    return expr instanceof Call call ? Scalars.fold((Call) call.map(Pushdown::folded)) : expr;
  }

  /**
   * Parts are often labelled with a constant, and those that a condition rules out need no state.
   */
  private static Relation union(Relation.Union union, List<Expr> conditions) {
    List<Relation> parts = new ArrayList<>();
    for (Relation part : union.parts()) {
      Map<Column, Expr> own = byPosition(union, part);
      parts.add(
          push(part, conditions.stream().map(each -> each.replace(own)).toList())
              .select(part.columns()));
    }
    List<Relation> live = parts.stream().filter(part -> !isEmpty(part)).toList();
    if (live.size() > 1) {
      return new Relation.Union(live, union.columns());
    }
    Relation only = (live.isEmpty() ? parts : live).get(0);
    return new Relation.Project(only, byPosition(union, only));
  }

  private static Map<Column, Expr> byPosition(Relation.Union union, Relation part) {
    return Maps.toMap(
        union.columns(), column -> part.columns().get(union.columns().indexOf(column)));
  }

  private static boolean isEmpty(Relation relation) {
    return relation instanceof Relation.Project project
        ? isEmpty(project.input())
        : relation instanceof Relation.Filter filter && filter.condition().equals(Literal.FALSE);
  }

  /** The columns by which rows can as well be left out before the relation as after it. */
  private static Map<Column, Expr> knownBelow(Relation relation) {
    if (relation instanceof Relation.Project project) {
      return project.values();
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return aggregate.keys();
    } else if (relation instanceof Relation.Unnest unnest) {
      return Maps.toMap(unnest.input().columns(), column -> column);
    } else if (relation instanceof Relation.Window window) {
      return Maps.toMap(Iterables.filter(window.partition(), Column.class), column -> column);
    }
    return Map.of();
  }

  static boolean isRepeatable(Expr expr) {
    return expr.parts()
        .allMatch(part -> !(part instanceof Call call) || call.operator().isDeterministic());
  }

  /** A bound on a rank makes a Top-N, if no other call needs the later rows. */
  private static Relation limited(Relation.Window window, List<Expr> conditions) {
    Column rank = window.calls().keySet().iterator().next();
    long limit = window.limit();
    for (Expr condition : conditions) {
      for (int side = 0;
          side < 2 && condition instanceof Call call && call.args().size() == 2;
          side++) {
        OptionalLong bound = Literal.integer(call.arg(1 - side));
        String less = side == 0 ? "<" : ">";
        if (bound.isPresent()
            && call.arg(side).equals(rank)
            && (call.is("=") || call.is(less) || call.is(less + "="))) {
          limit = Math.min(limit, Math.max(0, bound.getAsLong()) - (call.is(less) ? 1 : 0));
        }
      }
    }
    return window.calls().values().stream().allMatch(each -> each.call().isRank())
        ? new Relation.Window(
            window.input(),
            window.partition(),
            window.order(),
            window.ties(),
            window.calls(),
            limit)
        : window;
  }

  private static Relation join(Relation.Join join, List<Expr> conditions) {
    Set<Column> left = Set.copyOf(join.left().columns());
    Set<Column> right = Set.copyOf(join.right().columns());
    if (join.type() == JoinType.INNER
        || (join.type() == JoinType.LEFT
            && conditions.stream().anyMatch(each -> isNullWithout(each, right)))) {
      return new JoinOrder(
              new Relation.Join(JoinType.INNER, join.left(), join.right(), join.condition()),
              conditions)
          .best();
    }
    List<Expr> ofLeft = new ArrayList<>();
    List<Expr> ofRight = new ArrayList<>();
    List<Expr> on = new ArrayList<>();
    List<Expr> above = new ArrayList<>();
    boolean full = join.type() == JoinType.FULL;
    conditions.forEach(
        each -> (!full && each.usesOnly(left) && isRepeatable(each) ? ofLeft : above).add(each));
    for (Expr each : Conditions.conjuncts(join.condition())) {
      (!full && each.usesOnly(right)
              ? ofRight
              : join.type() == JoinType.SEMI && each.usesOnly(left) ? ofLeft : on)
          .add(each);
    }
    return new Relation.Join(
            join.type(), push(join.left(), ofLeft), push(join.right(), ofRight), Conditions.and(on))
        .where(Conditions.and(above));
  }

  /** Whether it is null where all these columns are. */
  private static boolean isNullWithout(Expr expr, Set<Column> columns) {
    return expr instanceof Call call
        ? NULL_FOR_NULL.stream().anyMatch(call::is)
            && call.args().stream().anyMatch(arg -> isNullWithout(arg, columns))
        : expr instanceof Column column && columns.contains(column);
  }

  private static List<Expr> concat(List<Expr> first, List<Expr> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
