/**
 * Previews an edit: works out the tables that it reaches, and compares them with the stored ones.
 */
@NullMarked
package dev.refinery.batch.diff;

import org.jspecify.annotations.NullMarked;
