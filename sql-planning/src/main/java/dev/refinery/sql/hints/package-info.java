/** Finds the mistakes in SQL that Flink refuses, and what may have been meant. */
@NullMarked
package dev.refinery.sql.hints;

import org.jspecify.annotations.NullMarked;
