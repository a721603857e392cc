/**
 * What {@code test} does: works one table out from given rows, and compares it with expected ones.
 */
@NullMarked
package dev.refinery.batch.test;

import org.jspecify.annotations.NullMarked;
