/** Looks at records outside the job: the columns that they need, and those that have stopped. */
@NullMarked
package dev.refinery.job.scan;

import org.jspecify.annotations.NullMarked;
