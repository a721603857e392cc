package dev.refinery.sql.algebra;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A conjunct that says that a value of one input equals a value of another.
 *
 * @param nullsMatch whether null equals null
 */
public record Equality(Expr conjunct, Expr left, Expr right, boolean nullsMatch) {
  public static List<Equality> in(Expr condition, Relation left, Relation right) {
    return in(
        Conditions.conjuncts(condition), Set.copyOf(left.columns()), Set.copyOf(right.columns()));
  }

  public static List<Equality> in(List<Expr> conjuncts, Set<Column> left, Set<Column> right) {
    List<Equality> found = new ArrayList<>();
    for (Expr conjunct : conjuncts) {
      for (int first = 0;
          first < 2 && (conjunct.is("=") || conjunct.is(Conditions.SAME));
          first++) {
        Expr one = ((Call) conjunct).arg(first);
        Expr other = ((Call) conjunct).arg(1 - first);
        if (isOf(one, left) && isOf(other, right)) {
          found.add(new Equality(conjunct, one, other, !conjunct.is("=")));
        }
      }
    }
    return found;
  }

  /** Those of a planned join that its inputs' columns meet exactly if their bytes do. */
  public static List<Equality> keysOf(Relation.Join join) {
    return in(join.condition(), join.left(), join.right()).stream()
        .filter(
            each ->
                each.left instanceof Column
                    && each.right instanceof Column
                    && each.left.type().equals(each.right.type()))
        .toList();
  }

  static boolean isOf(Expr value, Set<Column> columns) {
    Set<Column> used = value.uses();
    return !used.isEmpty() && columns.containsAll(used);
  }
}
