/**
 * Phase 1: the job that takes Kafka's records into raw, source and derived tables.
 *
 * <p>A {@code scan} finds each source's columns, and a {@code plan} is compiled from them. {@code
 * PhaseOneJob} then wires the job: {@code ingest} reads {@code kafka} into the {@code raw} layer,
 * and feeds the writers in {@code keyed} and {@code history}.
 */
@NullMarked
package dev.refinery.job;

import org.jspecify.annotations.NullMarked;
