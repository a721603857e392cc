/**
 * The tree of a source's fields, with the evidence that records give on each and the columns that
 * follow from it.
 */
@NullMarked
package dev.refinery.schemas.fields;

import org.jspecify.annotations.NullMarked;
