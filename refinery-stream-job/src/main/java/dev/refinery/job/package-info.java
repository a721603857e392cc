/** Phase 1: the job that takes Kafka's records into raw, source and derived tables. */
@NullMarked
package dev.refinery.job;

import org.jspecify.annotations.NullMarked;
