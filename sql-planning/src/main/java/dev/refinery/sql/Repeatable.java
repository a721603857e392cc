package dev.refinery.sql;

import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Operator;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.WindowCall;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.text.Inexact;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** Refuses the calls whose results could be neither taken back nor verified. */
final class Repeatable {
  private Repeatable() {}

  /** Throws {@link Inexact}. */
  static void check(Relation query, UserFunctions functions) {
    for (String name : callsIn(query, true)) {
      throw new Inexact(
          functions.named(name).isPresent()
              ? "the function %s says that it is not deterministic, so its rows could be neither taken back nor verified. Make it depend on its arguments alone."
                  .formatted(name.toLowerCase(Locale.ROOT))
              : "%s gives another value each time. Use CURRENT_DATE, a column of the data such as _kafka_timestamp, or SURROGATE_KEY for an id."
                  .formatted(name),
          name);
    }
  }

  /** The functions that it calls, but for Refinery's own. */
  static Set<String> callsIn(Relation query) {
    return callsIn(query, false);
  }

  private static Set<String> callsIn(Relation query, boolean onlyUnrepeatable) {
    Set<String> names = new TreeSet<>();
    query
        .nodes()
        .forEach(
            node -> {
              node.exprs().stream()
                  .flatMap(Expr::parts)
                  .forEach(
                      part -> {
                        if (part instanceof Call call
                            && !(call.operator() instanceof Operator.Own)
                            && !(onlyUnrepeatable && call.operator().isDeterministic())) {
                          names.add(call.name());
                        }
                      });
              for (AggregateCall call : aggregatesOf(node)) {
                if (call.function() instanceof Aggregation.User user
                    && !(onlyUnrepeatable && user.code().function().isDeterministic())) {
                  names.add(user.name());
                }
              }
            });
    return names;
  }

  private static Collection<AggregateCall> aggregatesOf(Relation node) {
    if (node instanceof Relation.Window window) {
      return window.calls().values().stream().map(WindowCall::call).toList();
    }
    return node instanceof Relation.Aggregate aggregate ? aggregate.calls().values() : List.of();
  }
}
