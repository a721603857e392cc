/** Phase 2: a job for each consumer, over the commits of phase 1. */
@NullMarked
package dev.refinery.consumers;

import org.jspecify.annotations.NullMarked;
