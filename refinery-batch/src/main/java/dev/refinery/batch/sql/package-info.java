/** Planned SQL on Flink's batch operators. */
@NullMarked
package dev.refinery.batch.sql;

import org.jspecify.annotations.NullMarked;
