/**
 * Phase 1: the job that takes Kafka's records into raw, source and derived tables. Its parts share
 * the formats of rows and of state, which stay private to the package.
 *
 * <ul>
 *   <li>Before a job: {@code Survey} finds each source's columns, and {@code PurePlan} compiles the
 *       project, with a {@code SourcePlan} for each source.
 *   <li>The job: {@code MainJob} wires it. {@code Intake} reads the {@code Backlog} and then Kafka,
 *       fills the {@code RawLayer}, and has a {@code Refiner} make rows and {@code Rejects}.
 *   <li>Keyed sources: {@code NewestPerKey} writes by {@code KeyVersions}. For Debezium's events,
 *       {@code EventWriter} writes by {@code EventRules}.
 *   <li>Histories: {@code HistoryWriter} writes by {@code HistoryRules}, in the shape of a {@code
 *       HistoryPlan}.
 *   <li>Without the job: each {@code Twin} works the same rows out in batch, for {@code verify} and
 *       for {@code FreshSources}.
 * </ul>
 */
@NullMarked
package dev.refinery.job;

import org.jspecify.annotations.NullMarked;
