/**
 * Rewrites a bound query into the plan that runs. No step looks at data, so a plan depends on SQL
 * and types alone.
 */
@NullMarked
package dev.refinery.sql.optimize;

import org.jspecify.annotations.NullMarked;
