/** What is kept of each record: the raw table with its schemas and files, and the rejects. */
@NullMarked
package dev.refinery.job.raw;

import org.jspecify.annotations.NullMarked;
