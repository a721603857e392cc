/** Infers a source's columns from its records, and decodes records into those columns. */
@NullMarked
package dev.refinery.schemas;

import org.jspecify.annotations.NullMarked;
