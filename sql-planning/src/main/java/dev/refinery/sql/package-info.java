/** Checks users' SQL and compiles it to plans. It starts at {@code SqlPlanner}. */
@NullMarked
package dev.refinery.sql;

import org.jspecify.annotations.NullMarked;
