package dev.refinery.sql.plan;

import dev.refinery.sql.schema.KeyColumns;

/**
 * A reference whose columns have been found on both sides.
 *
 * @param key the parent's; empty for a source that has had no record, and so has no columns yet
 */
public record Link(String child, KeyColumns columns, String parent, KeyColumns key) {}
