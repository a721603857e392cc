/**
 * Works a source's tables out in batch, without the job: for {@code verify}, fresh queries and a
 * project's tests.
 */
@NullMarked
package dev.refinery.job.batch;

import org.jspecify.annotations.NullMarked;
