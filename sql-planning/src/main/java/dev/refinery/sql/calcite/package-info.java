/**
 * Binds SQL with Flink's parser and validator, and hands plans to its batch planner. Only {@code
 * PlannerSideLoader} can load these classes, so no other package may name them.
 */
@NullMarked
package dev.refinery.sql.calcite;

import org.jspecify.annotations.NullMarked;
