/**
 * What `test` does: works one table out in batch from given rows, and compares it with expected
 * ones.
 */
@NullMarked
package dev.refinery.cli.test;

import org.jspecify.annotations.NullMarked;
