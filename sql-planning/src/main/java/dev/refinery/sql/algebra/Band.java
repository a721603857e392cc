package dev.refinery.sql.algebra;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A join's condition that a value of one input lies between two of the other, as a sale's time does
 * in a revision of its product. It may hold for more pairs than the condition: a bound is taken as
 * included, and a null one as none.
 */
public record Band(boolean pointIsLeft, Expr point, Expr low, Expr high) implements Serializable {
  public static Optional<Band> in(Expr condition, Relation left, Relation right) {
    Set<Column> ofLeft = Set.copyOf(left.columns());
    Set<Column> ofRight = Set.copyOf(right.columns());
    return in(condition, true, ofLeft, ofRight).or(() -> in(condition, false, ofRight, ofLeft));
  }

  private static Optional<Band> in(
      Expr condition, boolean pointIsLeft, Set<Column> points, Set<Column> bounds) {
    List<Ordering> orderings =
        Conditions.conjuncts(condition).stream()
            .flatMap(conjunct -> Ordering.of(conjunct, bounds).stream())
            .toList();
    for (Ordering above : orderings) {
      for (Ordering below : orderings) {
        if (above.greater.equals(below.less)
            && Equality.isOf(above.greater, points)
            && Equality.isOf(above.less, bounds)
            && Equality.isOf(below.greater, bounds)) {
          return Optional.of(new Band(pointIsLeft, above.greater, above.less, below.greater));
        }
      }
    }
    return Optional.empty();
  }

  private record Ordering(Expr less, Expr greater) {
    /** Also where the conjunct is true as well for a bound that is null. */
    static Optional<Ordering> of(Expr conjunct, Set<Column> bounds) {
      List<Expr> alternatives = Conditions.disjuncts(conjunct);
      for (Expr each : alternatives) {
        boolean rising = each.is("<") || each.is("<=");
        if (rising || each.is(">") || each.is(">=")) {
          Call call = (Call) each;
          Expr bound = call.arg(Equality.isOf(call.arg(0), bounds) ? 0 : 1);
          if (List.of(each, Conditions.isNull(bound)).containsAll(alternatives)) {
            return Optional.of(new Ordering(call.arg(rising ? 0 : 1), call.arg(rising ? 1 : 0)));
          }
        }
      }
      return Optional.empty();
    }
  }
}
