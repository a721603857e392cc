package dev.refinery.sql.schema;

import java.util.Set;

/**
 * A table with {@code view: true}: a SELECT over any tables, which SQL can read by a name.
 *
 * @param siblings the tables of its namespace that its SQL names as if they were phase 1's
 */
public record TableView(String namespace, String name, String sql, Set<String> siblings) {}
