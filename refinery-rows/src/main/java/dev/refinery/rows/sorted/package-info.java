/** A sorted, counted collection in keyed state, which has no order of its own to offer. */
@NullMarked
package dev.refinery.rows.sorted;

import org.jspecify.annotations.NullMarked;
