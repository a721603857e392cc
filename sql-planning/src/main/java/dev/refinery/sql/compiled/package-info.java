/** Reads Flink's compiled plan, refuses what cannot be kept exact, and edits the rest. */
@NullMarked
package dev.refinery.sql.compiled;

import org.jspecify.annotations.NullMarked;
