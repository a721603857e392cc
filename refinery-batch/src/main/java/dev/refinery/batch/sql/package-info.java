/** Planned SQL on Flink's batch planner and operators. */
@NullMarked
package dev.refinery.batch.sql;

import org.jspecify.annotations.NullMarked;
