/**
 * The way to Flink's parser, validator and batch planner, which a class loader of their own hides.
 */
@NullMarked
package dev.refinery.sql.frontend;

import org.jspecify.annotations.NullMarked;
