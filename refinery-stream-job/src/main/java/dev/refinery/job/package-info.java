/**
 * Phase 1: the job that takes Kafka's records into raw, source and derived tables.
 *
 * <p>A {@code survey} finds each source's columns, and a {@code plan} is compiled from them. {@code
 * MainJob} then wires the job: the {@code intake} reads {@code kafka} into the {@code raw} layer,
 * and feeds the writers in {@code keyed} and {@code history}. In {@code batch}, twins work the same
 * rows out without the job.
 */
@NullMarked
package dev.refinery.job;

import org.jspecify.annotations.NullMarked;
