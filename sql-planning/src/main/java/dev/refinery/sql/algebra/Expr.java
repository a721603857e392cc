package dev.refinery.sql.algebra;

import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;

/** A value that is worked out from one row. Any may be null, whatever Flink's validator says. */
public sealed interface Expr extends Serializable permits Column, Literal, Call, Subquery {
  LogicalType type();

  /** The same with each expression directly beneath it mapped, those of a subquery included. */
  default Expr map(UnaryOperator<Expr> mapper) {
    return this;
  }

  /** With other expressions for some of its parts, the largest first. */
  default Expr replace(Map<? extends Expr, ? extends Expr> others) {
    Expr other = others.get(this);
    return other != null ? other : map(part -> part.replace(others));
  }

  /** Itself and its parts, down to subqueries. */
  default Stream<Expr> parts() {
    return Stream.of(this);
  }

  /** The columns that it needs from outside. */
  default Set<Column> uses() {
    Set<Column> used = new LinkedHashSet<>();
    parts()
        .forEach(
            part -> {
              if (part instanceof Column column) {
                used.add(column);
              } else if (part instanceof Subquery subquery) {
                used.addAll(subquery.query().outerColumns());
              }
            });
    return used;
  }

  default boolean usesOnly(Collection<Column> columns) {
    return columns.containsAll(uses());
  }

  default boolean usesAny(Collection<Column> columns) {
    return !Collections.disjoint(uses(), columns);
  }

  /** Whether it is a call of one of Refinery's own functions that has this name. */
  default boolean is(String function) {
    return false;
  }
}
