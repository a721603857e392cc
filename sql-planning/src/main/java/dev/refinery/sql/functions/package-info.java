/** The functions that Refinery adds to Flink SQL. */
@NullMarked
package dev.refinery.sql.functions;

import org.jspecify.annotations.NullMarked;
