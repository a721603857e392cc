package dev.refinery.sql.schema;

/** A SELECT over one table, which SQL can read by a name in that table's namespace. */
public record View(String namespace, String name, String table, String sql) {}
