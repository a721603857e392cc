package dev.refinery.sql.algebra;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Builds conditions, and takes them apart. */
public final class Conditions {
  public static final String SAME = "IS NOT DISTINCT FROM";

  private Conditions() {}

  public static Expr and(Expr... conditions) {
    return and(List.of(conditions));
  }

  public static Expr and(Collection<Expr> conditions) {
    return combine("AND", conditions, Literal.TRUE, Literal.FALSE);
  }

  public static Expr or(Expr... conditions) {
    return or(List.of(conditions));
  }

  public static Expr or(Collection<Expr> conditions) {
    return combine("OR", conditions, Literal.FALSE, Literal.TRUE);
  }

  private static Expr combine(
      String function, Collection<Expr> conditions, Literal neutral, Literal decisive) {
    List<Expr> parts =
        conditions.stream()
            .flatMap(each -> split(function, each).stream())
            .filter(each -> !each.equals(neutral))
            .distinct()
            .toList();
    if (parts.contains(decisive)) {
      return decisive;
    }
    return parts.size() > 1
        ? Call.of(function, Types.BOOLEAN, parts)
        : parts.isEmpty() ? neutral : parts.get(0);
  }

  public static List<Expr> conjuncts(Expr condition) {
    return condition.equals(Literal.TRUE) ? List.of() : split("AND", condition);
  }

  public static List<Expr> disjuncts(Expr condition) {
    return split("OR", condition);
  }

  private static List<Expr> split(String function, Expr condition) {
    return condition.is(function)
        ? ((Call) condition).args().stream().flatMap(arg -> split(function, arg).stream()).toList()
        : List.of(condition);
  }

  public static Expr not(Expr condition) {
    if (condition instanceof Literal literal) {
      return literal.value() instanceof Boolean value
          ? new Literal(!value, Types.BOOLEAN)
          : Literal.UNKNOWN;
    } else if (condition.is("AND") || condition.is("OR")) {
      List<Expr> parts = ((Call) condition).args().stream().map(Conditions::not).toList();
      return condition.is("AND") ? or(parts) : and(parts);
    }
    return condition.is("NOT")
        ? ((Call) condition).arg(0)
        : Call.of("NOT", Types.BOOLEAN, condition);
  }

  public static Expr isNull(Expr value) {
    return Call.of("IS NULL", Types.BOOLEAN, value);
  }

  public static Expr isNotNull(Expr value) {
    return not(isNull(value));
  }

  /** The values must be of one family of types. */
  public static Expr compare(Expr left, String sign, Expr right) {
    return Call.of(sign, Types.BOOLEAN, left, right);
  }

  public static Expr choose(Expr condition, Expr value, Expr otherwise) {
    return Call.of("CASE", value.type(), condition, value, otherwise);
  }

  /** A condition that is true for the same rows, where false and unknown need not be told apart. */
  public static Expr asFilter(Expr condition) {
    if (condition.is("NOT") && !not(((Call) condition).arg(0)).equals(condition)) {
      return asFilter(not(((Call) condition).arg(0)));
    } else if (condition.is("IS TRUE")) {
      return asFilter(((Call) condition).arg(0));
    } else if (condition.is("AND")) {
      return and(conjuncts(condition).stream().map(Conditions::asFilter).toList());
    } else if (condition.is("OR")) {
      return factor(disjuncts(condition).stream().map(Conditions::asFilter).toList());
    }
    return condition instanceof Literal literal && literal.value() == null
        ? Literal.FALSE
        : condition;
  }

  /** What all alternatives share stands by itself, where it may be a join's key. */
  private static Expr factor(List<Expr> alternatives) {
    Set<Expr> common = new LinkedHashSet<>(conjuncts(alternatives.get(0)));
    alternatives.forEach(each -> common.retainAll(conjuncts(each)));
    Expr rest =
        or(
            alternatives.stream()
                .map(
                    each ->
                        and(
                            conjuncts(each).stream()
                                .filter(part -> !common.contains(part))
                                .toList()))
                .toList());
    return and(and(common), rest);
  }
}
