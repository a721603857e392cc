/** Phase 1 as values: each source's and history's shape, and the compiled project. */
@NullMarked
package dev.refinery.job.plan;

import org.jspecify.annotations.NullMarked;
