/**
 * What {@code query} and {@code get} read: the last commit, an earlier one, or what the next will
 * hold.
 */
@NullMarked
package dev.refinery.batch.query;

import org.jspecify.annotations.NullMarked;
