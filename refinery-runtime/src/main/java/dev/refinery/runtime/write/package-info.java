/** The steps that write tables, with the index from keys to rows. */
@NullMarked
package dev.refinery.runtime.write;

import org.jspecify.annotations.NullMarked;
