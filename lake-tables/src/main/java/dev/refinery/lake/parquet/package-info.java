/**
 * Writes data files. Parquet's library makes the file, and we encode the pages of the commonest
 * columns.
 */
@NullMarked
package dev.refinery.lake.parquet;

import org.jspecify.annotations.NullMarked;
