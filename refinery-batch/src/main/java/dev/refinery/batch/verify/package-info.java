/** What {@code verify} does: compares the stored tables with what batch gives. */
@NullMarked
package dev.refinery.batch.verify;

import org.jspecify.annotations.NullMarked;
