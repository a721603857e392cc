/**
 * What Flink's batch operators need to run a plan: its expressions as functions, and some rewrites.
 */
@NullMarked
package dev.refinery.sql.batch;

import org.jspecify.annotations.NullMarked;
