package dev.refinery.property;

import java.util.List;
import java.util.Set;

/** How much of the workload a project has. The sources and the consumer's tables are the same. */
public enum Scope {
  /** Every kind of SQL. */
  EVERY_KIND,
  /** Few enough tables to start many times, and the consumer also delivers to SQLite. */
  SMALL;

  private static final Set<String> SMALL_TABLES =
      Set.of(
          "large_orders",
          "left_join",
          "full_join",
          "join_chain",
          "customer_totals",
          "ranked_orders");

  List<Query> tables() {
    return Queries.PHASE_ONE.stream()
        .filter(query -> this == EVERY_KIND || SMALL_TABLES.contains(query.name()))
        .toList();
  }

  String destinations() {
    return this == SMALL ? "[{type: iceberg}, {type: jdbc}]" : "[{type: iceberg}]";
  }
}
