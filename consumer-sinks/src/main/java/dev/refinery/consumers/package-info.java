/** A job for each consumer, over the commits of phase 1, and its destinations. */
@NullMarked
package dev.refinery.consumers;

import org.jspecify.annotations.NullMarked;
